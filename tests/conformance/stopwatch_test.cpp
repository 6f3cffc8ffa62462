// What one case does to the stopwatch or to the CUDA context does not spoil the next.
#include "gpu/instruments.hpp"
#include "harness.hpp"

namespace gpubench {
namespace {

/// Size 1 waits for the GPU, as no gated work may. Size 2 meets an error that leaves the context
/// usable.
struct Awkward final : Problem {
  BoundCase bind(const Case& asked) override {
    const auto run = [size = asked.job.size] {
      cudaFuncAttributes attributes{};
      gpu::launch_empty_kernel(gpu::current_device().stream);
      if (size == 1) CUDA_CHECK(cudaDeviceSynchronize());
      if (size == 2) CUDA_CHECK(cudaFuncGetAttributes(&attributes, &attributes));
    };
    return {.run = run, .check = [] { return Check{}; }};
  }
};

TEST(Stopwatch, NeitherAStalledGateNorARefusedCallOutlastsItsCase) {
  REQUIRE_GPU();
  const Benchmark kernel{
      .name = "awkward",
      .variants = {{"gpu", Processor::gpu}},
      .work = [](const Task&, const Settings&) { return Work{}; },
      .prepare = [](const Task&, const Settings&) { return std::make_unique<Awkward>(); }};
  const std::vector<Result> results = measure_axes(kernel, {.sizes = {1, 2, 3}});
  EXPECT_TRUE(results.at(0).notes.contains(Note::ungated));
  EXPECT_EQ(results.at(1).status, Status::failed);
  EXPECT_TRUE(results.at(2).status == Status::ok && !results[2].notes.contains(Note::ungated));
}

}  // namespace
}  // namespace gpubench
