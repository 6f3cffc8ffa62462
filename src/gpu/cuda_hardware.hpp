#pragma once

#include <map>

#include "core/hardware.hpp"
#include "gpu/event_stopwatch.hpp"
#include "host/cpu_stopwatch.hpp"

namespace gpubench::gpu {

/// The real machine. It makes no CUDA call until it is asked something.
class CudaHardware final : public Hardware {
 public:
  Tool tool() override;
  Machine machine() override;
  Stopwatch& open(std::optional<u32> device) override;
  Footprint free_memory(std::optional<u32> device) override;
  void set_timeout(double seconds) override;
  void push_range(const std::string& name) override;
  void pop_range() override;

 private:
  host::CpuStopwatch cpu_;
  std::map<u32, EventStopwatch> gpus_;
};

}  // namespace gpubench::gpu
