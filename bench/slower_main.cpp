// gpubench with a real regression, for `compare` to catch: every run also does the same job at a
// tenth of the size.
#include "cli/commands.hpp"
#include "gpu/cuda_hardware.hpp"
#include "kernels/catalog.hpp"

namespace gpubench {
namespace {

Task tenth_of(Task task) {
  task.asked.size = divide_up(task.asked.size, 10);
  return task;
}

class SlowerProblem final : public Problem {
 public:
  SlowerProblem(const Kernel& kernel, const Task& task, const Settings& settings)
      : real_(kernel.prepare(task, settings)), extra_(kernel.prepare(tenth_of(task), settings)) {}

  Launch select(const Case& asked) override {
    extra_->select(tenth_of({asked}).asked);
    return real_->select(asked);
  }
  void poison() override { real_->poison(); }
  void reset() override {
    extra_->reset();
    real_->reset();
  }
  void run() override {
    extra_->run();
    real_->run();
  }
  Check check() override { return real_->check(); }
  [[nodiscard]] std::string route() const override { return real_->route(); }

 private:
  std::unique_ptr<Problem> real_;
  std::unique_ptr<Problem> extra_;
};

}  // namespace
}  // namespace gpubench

int main(int argc, char** argv) {
  using namespace gpubench;
  Catalog catalog = builtin_catalog();
  for (Kernel& kernel : catalog) {
    kernel.prepare = [original = kernel](const Task& task, const Settings& settings) {
      return std::make_unique<SlowerProblem>(original, task, settings);
    };
  }
  gpu::CudaHardware hardware;
  cli::Environment environment{catalog, hardware, nullptr};
  return cli::run({argv + 1, argv + argc}, environment);
}
