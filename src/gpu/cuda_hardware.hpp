// The real machine, behind the runner's seam.
#pragma once

#include <chrono>
#include <map>

#include "gpu/event_stopwatch.hpp"
#include "host/facts.hpp"
#include "measure/hardware.hpp"

namespace gpubench::gpu {

class CpuStopwatch final : public Stopwatch {
 public:
  double time(const BoundCase& bound, Conditions /*conditions*/) override {
    bound.reset();
    const auto start = std::chrono::steady_clock::now();
    bound.run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  double now() override { return host::now_s(); }
};

/// The real machine. It makes no CUDA call until it is asked something.
class CudaHardware final : public Hardware {
 public:
  Tool tool() override;
  Machine machine() override;
  Stopwatch& open(std::optional<u32> device) override;
  Footprint free_memory(std::optional<u32> device) override;
  void set_timeout(double seconds) override;
  std::shared_ptr<void> range(const std::string& name) override;

 private:
  CpuStopwatch cpu_;
  std::map<u32, EventStopwatch> gpus_;
};

}  // namespace gpubench::gpu
