// How small a difference a time can show: what its timer resolves, and how far processes wander.
// Verdicts, fleets, ties and the stopping rule all take their allowances from here.
#pragma once

#include <span>

#include "model/result.hpp"

namespace gpubench {

/// The least difference between processes that means anything, for a result that is being measured:
/// its timer's step or that timer's wander, whichever is larger.
double measured_resolution_s(const Result& result);

/// The least difference within one process that is worth resolving: a step of the timer, or a tenth
/// of the resolution if that is more.
double grain_s(const Result& result);

/// Pinned transfers have wandered by ±10% on an H100's host, and 1.1 / 0.9 is 1.22.
constexpr double usual_host_wander = 0.25;

/// How much longer another process may take over the same work, as a fraction, for no reason but
/// the state of the host. It is 0 for a case that the host has no part in.
double host_wander(const Result& result, double seconds);

/// The step of a timer, from its readings of lengths that are spread evenly over several steps: the
/// largest of which most readings are multiples. Some cards put a few readings between the steps.
double step_of(std::span<const double> readings_s);

}  // namespace gpubench
