// Every variant is right at awkward sizes and launch shapes, in every type and memory kind.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "harness.hpp"

namespace gpubench {
namespace {

std::vector<u64> small_sizes() { return {1, 31, 33, 257, 65537}; }

class Answers : public EachKernel {
 protected:
  /// These take up to 48 GiB and some minutes, so they run only where GPUBENCH_LARGE_TESTS is set.
  static void expect_right_when_large(const Strings& variants) {
    if (std::getenv("GPUBENCH_LARGE_TESTS") == nullptr)
      GTEST_SKIP() << "GPUBENCH_LARGE_TESTS is not set";
    const Axes axes{.types = {*std::ranges::min_element(kernel_.types, {}, bytes_of)},
                    .sizes = {1'200'000'000, (u64{1} << 31) + 1, (u64{1} << 32) + 1},
                    .variants = variants};
    std::vector<Result> results = measure_axes(kernel_, axes, {.profile = true});
    const auto too_large = std::erase_if(
        results, [](const Result& result) { return result.status == Status::skipped; });
    expect_status(results, Status::ok);
    if (too_large > 0) GTEST_SKIP() << too_large << " cases do not fit in this machine's memory";
  }

  void SetUp() override { kernel_ = kernel(); }
  static inline Benchmark kernel_;
};

TEST_P(Answers, OnTheCpu) {
  expect_status(
      measure_axes(kernel_,
                   {.sizes = small_sizes(), .variants = cpu_variants(), .threads = {1, 2, 3, 7}}),
      Status::ok);
  expect_status(
      measure_axes(kernel_, {.sizes = {1'000'003, (1 << 24) + 1}, .variants = cpu_variants()}),
      Status::ok);
}

TEST_P(Answers, AtEveryLaunchShape) {
  REQUIRE_GPU();
  Axes axes{.sizes = small_sizes(), .variants = gpu_variants()};
  expect_status(measure_axes(kernel_, axes), Status::ok);
  axes.blocks = {1, 3, 33, 96, 1000, 1024};
  expect_status(measure_axes(kernel_, axes), Status::ok);
  axes.grids = {1, 3, 132, 1025};
  const std::vector<Result> results = measure_axes(kernel_, axes);
  expect_status(results, Status::ok);
  for (const Result& result : results) {
    EXPECT_EQ(result.launch.block, result.asked.launch.block) << describe(result.asked);
    EXPECT_TRUE(!result.asked.launch.grid || result.launch.grid == result.asked.launch.grid)
        << describe(result.asked);
  }
}

TEST_P(Answers, WithAHugeGrid) {
  REQUIRE_GPU();
  const Axes axes{.sizes = small_sizes(),
                  .variants = {"textbook", "tuned"},
                  .blocks = {1, 3, 33, 96, 1000, 1024},
                  .grids = {1 << 22}};
  expect_status(measure_axes(kernel_, axes, {.profile = true}), Status::ok);
}

TEST_P(Answers, InEveryMemoryKind) {
  REQUIRE_GPU();
  Axes axes{.sizes = small_sizes(),
            .variants = gpu_variants(),
            .memories = {Memory::pinned, Memory::pageable, Memory::managed}};
  expect_status(measure_axes(kernel_, axes), Status::ok);
  axes.sizes = {1'000'003};  // several chunks and a short one
  expect_status(measure_axes(kernel_, axes), Status::ok);
  axes.blocks = {33};
  axes.grids = {132};
  expect_status(measure_axes(kernel_, axes), Status::ok);
}

TEST_P(Answers, PastWhereNarrowTotalsFail) {
  REQUIRE_GPU();
  expect_status(measure_axes(kernel_, {.sizes = {1 << 14, 1'000'003, 1 << 22, (1 << 24) + 1},
                                       .variants = gpu_variants()}),
                Status::ok);
}

// Around the size of the L2, `tuned` changes how it shares out the work.
TEST_P(Answers, AtMiddlingSizes) {
  REQUIRE_GPU();
  const Axes axes{.sizes = {(1 << 22) - 1, (1 << 22) + 3, (1 << 22) + 3001, (1 << 24) + 3001},
                  .variants = {"tuned"},
                  .blocks = {3, 33, 512, 1000}};
  expect_status(measure_axes(kernel_, axes), Status::ok);
}

TEST_P(Answers, LargeOnTheGpu) {
  REQUIRE_GPU();
  expect_right_when_large(gpu_variants());
}

TEST_P(Answers, LargeOnTheCpu) { expect_right_when_large(cpu_variants()); }

INSTANTIATE_TEST_SUITE_P(, Answers, EachKernel::all(), EachKernel::name);

Benchmark kernel_called(const std::string& name) {
  return benchmark_named(builtin_catalog(), name);
}

void expect_contract_values(const Strings& variants) {
  const auto expect = [&](const char* kernel, Type type, Input input, u64 size, double value,
                          double tolerance) {
    Settings settings = briefly();
    settings.input = input;
    for (const Result& result :
         measure_axes(kernel_called(kernel),
                      {.types = {type}, .sizes = {size}, .variants = variants}, settings)) {
      EXPECT_EQ(result.status, Status::ok) << describe(result.asked);
      EXPECT_NEAR(result.answer.value.value_or(0), value, tolerance) << describe(result.asked);
    }
  };
  expect("sum", Type::i32, Input::classic, 8192, 36955, 0);
  expect("sum", Type::f32, Input::classic, 65537, 294192, 0);
  expect("add", Type::f64, Input::classic, 500000, 3.4996991021799602, 1e-9);
  expect("pi", Type::f32, Input::random, 1, 3.2, 1e-6);
  expect("pi", Type::f64, Input::random, 2, 3.1623529411764704, 1e-12);
  // The same input on every machine.
  expect("sum", Type::i32, Input::random, 1 << 26, 8590302209, 0);
}

TEST(PublishedValues, OnTheCpu) { expect_contract_values({"cpu-scalar", "cpu-simd"}); }

TEST(PublishedValues, OnTheGpu) {
  REQUIRE_GPU();
  expect_contract_values({"textbook", "tuned", "cub"});
}

// With few steps, f32's rounding errors have little chance to cancel.
void expect_pi_at_every_small_size(const Strings& variants) {
  Axes axes{.sizes = std::vector<u64>(1200), .variants = variants, .threads = {1}};
  std::iota(axes.sizes.begin(), axes.sizes.end(), 1);
  for (u64 size = 4090; size < 4400; ++size) axes.sizes.push_back(size);
  expect_status(measure_axes(kernel_called("pi"), axes, {.profile = true}), Status::ok);
}

TEST(PiAtEverySmallSize, OnTheCpu) { expect_pi_at_every_small_size({"cpu-scalar", "cpu-simd"}); }

TEST(PiAtEverySmallSize, OnTheGpu) {
  REQUIRE_GPU();
  expect_pi_at_every_small_size({"tuned"});
}

}  // namespace
}  // namespace gpubench
