#pragma once

#include <optional>

#include "core/kernel.hpp"
#include "gpu/nvml.hpp"

namespace gpubench::gpu {

/// The card's draw with nothing to do. Both functions give nothing where NVML has no energy counter.
std::optional<double> measure_idle_watts(const Nvml& card);

/// Runs the problem back to back for about two seconds, and takes off what its resets alone cost.
Energy measure_energy(Problem& problem, const Nvml& card, double idle_watts);

}  // namespace gpubench::gpu
