#pragma once

#include <chrono>

#include "core/hardware.hpp"
#include "host/facts.hpp"

namespace gpubench::host {

class CpuStopwatch final : public Stopwatch {
 public:
  double time(Problem& problem, Conditions /*conditions*/) override {
    problem.reset();
    const auto start = std::chrono::steady_clock::now();
    problem.run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  double now() override { return now_s(); }
};

}  // namespace gpubench::host
