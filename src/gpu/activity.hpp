// What the GPU executed during one call, from CUPTI's activity records: the cupti timer.
#pragma once

#include <vector>

#include "measure/hardware.hpp"

namespace gpubench::gpu {

/// Forgets all that the GPU has done so far, which must have ended. The first call starts CUPTI,
/// and throws an EnvironmentError if it is missing or another profiler has it.
void start_recording();

/// The kernels, copies and memsets since then, on any stream, in the order in which they started.
/// They must have ended.
std::vector<Activity> stop_recording();

/// The time for which any of them was executing. They are in the order in which they started.
double busy_s(const std::vector<Activity>& activities);

}  // namespace gpubench::gpu
