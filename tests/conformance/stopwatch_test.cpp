// What one case does to the stopwatch or to the CUDA context does not spoil the next.
#include "core/errors.hpp"
#include "gpu/instruments.hpp"
#include "harness.hpp"

namespace gpubench {
namespace {

/// Size 1 waits for the GPU, as no gated work may. Size 2 meets an error that leaves the context usable.
struct Awkward final : Problem {
  Launch select(const Case& asked) override {
    size = asked.size;
    return {};
  }
  void poison() override {}
  void reset() override {}
  void run() override {
    cudaFuncAttributes attributes{};
    gpu::launch_empty_kernel(gpu::current_device().stream);
    if (size == 1) CUDA_CHECK(cudaDeviceSynchronize());
    if (size == 2) CUDA_CHECK(cudaFuncGetAttributes(&attributes, &attributes));
  }
  Check check() override { return {}; }
  [[nodiscard]] std::string route() const override { return ""; }
  u64 size = 0;
};

TEST(Stopwatch, NeitherAStalledGateNorARefusedCallOutlastsItsCase) {
  REQUIRE_GPU();
  const Kernel kernel{.name = "awkward",
                      .variants = {{"gpu", true}},
                      .work = [](const Task&, const Settings&) { return Work{}; },
                      .prepare = [](const Task&, const Settings&) { return std::make_unique<Awkward>(); }};
  const std::vector<Result> results = measure_axes(kernel, {.sizes = {1, 2, 3}});
  EXPECT_TRUE(results.at(0).notes.contains(Note::ungated));
  EXPECT_EQ(results.at(1).status, Status::failed);
  EXPECT_TRUE(results.at(2).status == Status::ok && !results[2].notes.contains(Note::ungated));
}

}  // namespace
}  // namespace gpubench
