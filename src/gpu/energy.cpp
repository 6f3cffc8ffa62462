#include "gpu/energy.hpp"

#include <algorithm>
#include <functional>

#include "gpu/device.hpp"
#include "gpu/stream.hpp"
#include "host/facts.hpp"
#include "host/signals.hpp"

namespace gpubench::gpu {
namespace {

using Step = std::function<void()>;

struct Cost {
  double joules;
  double seconds;
};

/// Enough steps to keep the GPU busy for several readings of the counter, which take 3 ms each.
u64 batch_size(const Step& step, cudaStream_t stream) {
  for (u64 count = 1;; count *= 2) {
    const double start = host::now_s();
    for (u64 i = 0; i < count; ++i) step();
    wait_for(stream);
    if (host::now_s() - start > 0.015 || count >= 65536) return count;
  }
}

/// The cost of one step. The counter moves in ticks, so the loop begins and ends on one.
std::optional<Cost> cost_of(const Step& step, double duration_s, const Nvml& card) {
  cudaStream_t stream = current_device().stream;
  const u64 batch = batch_size(step, stream);
  std::optional<Cost> first_tick;
  double steps = 0;
  auto previous = card.energy_joules();
  for (double moved_s = host::now_s(); previous && host::now_s() - moved_s < 2;) {
    host::stop_if_signalled();
    for (u64 i = 0; i < batch; ++i) step();
    const auto joules = card.energy_joules();  // while the batch runs
    wait_for(stream);
    if (first_tick) steps += static_cast<double>(batch);
    if (joules && joules != previous) {
      moved_s = host::now_s();
      if (!first_tick) first_tick = Cost{*joules, moved_s};
      if (moved_s - first_tick->seconds >= duration_s) {
        return Cost{(*joules - first_tick->joules) / steps, (moved_s - first_tick->seconds) / steps};
      }
    }
    previous = joules;
  }
  return std::nullopt;  // the counter is missing or stuck
}

}  // namespace

std::optional<double> measure_idle_watts(const Nvml& card) {
  const auto nothing = [] {};
  if (!cost_of(nothing, 0.2, card)) return std::nullopt;  // lets the draw of earlier work die away
  const auto cost = cost_of(nothing, 0.5, card);
  return cost ? std::optional(cost->joules / cost->seconds) : std::nullopt;
}

Energy measure_energy(Problem& problem, const Nvml& card, double idle_watts) {
  const bool resets = problem.run_changes_inputs();
  const auto step = [&] {
    if (resets) problem.reset();
    problem.run();
  };
  const auto whole = cost_of(step, 2, card);
  const auto reset = resets ? cost_of([&] { problem.reset(); }, 1, card) : Cost{0, 0};
  if (!whole || !reset || whole->seconds <= reset->seconds) return {};
  const double joules = whole->joules - reset->joules;
  return Energy{joules, joules / (whole->seconds - reset->seconds), idle_watts};
}

}  // namespace gpubench::gpu
