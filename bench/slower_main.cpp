// gpubench with a real regression, for `compare` to catch: every run also does the same job at a
// tenth of the size.
#include "cli/program.hpp"
#include "gpu/cuda_hardware.hpp"
#include "kernels/builtin.hpp"

namespace gpubench {
namespace {

Task tenth_of(Task task) {
  task.asked.job.size = divide_up(task.asked.job.size, 10);
  return task;
}

class SlowerProblem final : public Problem {
 public:
  SlowerProblem(const Benchmark& kernel, const Task& task, const Settings& settings)
      : real_(kernel.prepare(task, settings)), extra_(kernel.prepare(tenth_of(task), settings)) {}

  BoundCase bind(const Case& asked) override {
    const BoundCase extra = extra_->bind(tenth_of({asked}).asked);
    BoundCase both = real_->bind(asked);
    for (const auto step : {&BoundCase::reset, &BoundCase::run}) {
      both.*step = [first = extra.*step, second = both.*step] {
        first();
        second();
      };
    }
    return both;
  }

 private:
  std::unique_ptr<Problem> real_;
  std::unique_ptr<Problem> extra_;
};

}  // namespace
}  // namespace gpubench

int main(int argc, char** argv) {
  using namespace gpubench;
  Catalog catalog = builtin_catalog();
  for (Benchmark& kernel : catalog) {
    kernel.prepare = [original = kernel](const Task& task, const Settings& settings) {
      return std::make_unique<SlowerProblem>(original, task, settings);
    };
  }
  gpu::CudaHardware hardware;
  return cli::run({argv + 1, argv + argc}, {catalog, hardware});
}
