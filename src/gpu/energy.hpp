// A case's energy, from the card's own counter.
#pragma once

#include <optional>

#include "gpu/nvml.hpp"
#include "measure/benchmark.hpp"

namespace gpubench::gpu {

/// The card's draw with nothing to do. Both functions give nothing where NVML has no energy
/// counter.
std::optional<double> measure_idle_watts(const Nvml& card);

/// Runs the case back to back for about two seconds, and takes off what its resets alone cost.
Energy measure_energy(const BoundCase& bound, const Nvml& card, double idle_watts);

}  // namespace gpubench::gpu
