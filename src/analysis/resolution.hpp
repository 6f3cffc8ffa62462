// The smallest differences in time that mean anything. They depend on the timer's step, and on
// "wander": how much the same work's time varies from one process to the next. Verdicts, fleets,
// ties and the stopping rule all take their allowances from here.
#pragma once

#include <span>

#include "model/result.hpp"

namespace gpubench {

/// The smallest meaningful difference between processes, for a result that is being measured: the
/// timer's step or the timer's wander, whichever is larger.
double measured_resolution_s(const Result& result);

/// The least difference within one process that is worth resolving: a step of the timer, or a tenth
/// of the resolution if that is more.
double grain_s(const Result& result);

/// The time of a pinned transfer has varied by ±10% between processes on an H100's host. The
/// slowest then takes 22% longer than the fastest (1.1 / 0.9), and this rounds that up.
constexpr double usual_host_wander = 0.25;

/// The most by which one copy or launch in a program may differ in the next process. In 26 runs of
/// a PyTorch loop on an H100 with a busy host, a pageable copy spanned 1.5×, and a kernel 0.19 µs.
constexpr double most_copy_wander = 0.9;
constexpr double most_launch_wander_s = 3e-7;

/// How much longer another process may take for the same work because of the host's state, as a
/// fraction of the time. It is 0 if the time does not depend on the host.
double host_wander(const Result& result, double seconds);

/// Finds a timer's step: the largest length of which two thirds of the readings are multiples,
/// since some cards give a few readings between steps. The lengths that were timed must be spread
/// evenly over several steps.
double step_of(std::span<const double> readings_s);

}  // namespace gpubench
