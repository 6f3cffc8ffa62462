// What the operating system says of this host, and its clocks.
#pragma once

#include <string>

#include "model/machine.hpp"

namespace gpubench::host {

std::string host_name();

/// The host, its system and its CPU, with no GPUs.
Machine describe_host();

/// As many threads as the affinity mask and the cgroup quota allow.
u32 usable_threads();

/// What can be allocated without swapping or waking the out-of-memory killer.
u64 free_bytes();

/// The present moment in UTC, as in 2026-12-25T10:00:00Z.
std::string timestamp();

/// Steady seconds from a fixed moment.
double now_s();

}  // namespace gpubench::host
