// Runs the real kernels through the real runner, on this machine's hardware.
#pragma once

#include <gtest/gtest.h>

#include "gpu/cuda_hardware.hpp"
#include "kernels/builtin.hpp"
#include "measure/runner.hpp"

#define REQUIRE_GPU() \
  if (::gpubench::gpu::device_count() == 0) GTEST_SKIP() << "no GPU"

namespace gpubench {

inline Hardware& real_hardware() {
  // Never destroyed: the CUDA runtime exits first.
  static auto* const hardware = new gpu::CudaHardware;
  return *hardware;
}

/// Two runs of each case, so that what one launch leaves behind is tested on the next.
inline Settings briefly() { return {.iterations = 1, .warmup = 0, .max_time_s = 0}; }

inline std::vector<Result> measure_axes(const Benchmark& kernel, Axes axes,
                                        const Settings& settings = briefly()) {
  axes.caches = {Cache::warm};
  if (axes.types.empty()) axes.types = kernel.types;
  Plan plan;
  extend_plan(plan, kernel, axes);
  Report report{.settings = settings};
  Observer nobody;
  measure(plan, 1, {kernel}, real_hardware(), report, nobody);
  EXPECT_FALSE(report.results.empty());
  EXPECT_EQ(report.results.size(), plan.size());
  return report.results;
}

inline void expect_status(const std::vector<Result>& results, Status status) {
  for (const Result& result : results) {
    EXPECT_EQ(name_of(result.status), name_of(status))
        << describe(result.asked) << ": " << result.reason.value_or("");
    // Under compute-sanitizer, GPU cases are checked but get no time.
    const bool untimed = result.on_gpu() && real_hardware().is_profiled();
    EXPECT_EQ(result.timed(), status == Status::ok && !untimed) << describe(result.asked);
  }
}

/// A test for each kernel of the catalog.
class EachKernel : public testing::TestWithParam<size_t> {
 public:
  static auto all() { return testing::Range(size_t{0}, builtins().size()); }

  static std::string name(const testing::TestParamInfo<size_t>& info) {
    std::string plain = builtins().at(info.param).name;
    std::erase(plain, '-');
    return plain;
  }

 protected:
  static Builtin builtin() { return builtins().at(GetParam()); }
  static Benchmark kernel() { return make_benchmark(builtin()); }
  static Strings cpu_variants() { return {"cpu-scalar", "cpu-simd"}; }
  static Strings gpu_variants() { return {"textbook", "tuned", "cub"}; }
};

}  // namespace gpubench
