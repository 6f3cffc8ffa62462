// The checks can fail: a variant with a planted fault comes back `wrong`, with no time.
#include <cstring>

#include "harness.hpp"

namespace gpubench {
namespace {

enum class Fault { no_write, last_dropped, not_a_number, only_first_run };

// Variants are plain function pointers, so the saboteurs find their orders here.
Fault planted;
template <class T>
KernelSpec<T> honest;

bool does_nothing(int& runs_so_far) {
  return planted == Fault::no_write || (planted == Fault::only_first_run && runs_so_far++ > 0);
}

int cpu_runs;

template <class T>
Total<T> cpu_saboteur(const Operands<T>& data, u64 first, u64 end) {
  if (does_nothing(cpu_runs)) return 0;
  Total<T> total = std::get<CpuVariant<T>>(honest<T>.variant("cpu-scalar").code)(
      data, first, planted == Fault::last_dropped ? end - 1 : end);
  if (planted == Fault::not_a_number) {
    data.out != nullptr ? std::memset(data.out + end - 1, 0xff, sizeof(T))
                        : std::memset(&total, 0xff, sizeof total);
  }
  return total;
}

template <class T>
Launcher<T> gpu_saboteur(const Shape& shape) {
  return {{},
          [launcher = std::get<GpuVariant<T>>(honest<T>.variant("tuned").code)(shape), runs = 0](
              Operands<T> data, cudaStream_t stream) mutable {
            if (does_nothing(runs)) return;
            if (planted == Fault::last_dropped) --data.size;
            launcher.enqueue(data, stream);
            if (planted != Fault::not_a_number) return;
            CUDA_CHECK(data.out != nullptr
                           ? cudaMemsetAsync(data.out + data.size - 1, 0xff, sizeof(T), stream)
                           : cudaMemsetAsync(data.total, 0xff, sizeof(Total<T>), stream));
          }};
}

class PlantedFaults : public EachKernel {
 protected:
  /// The honest variant goes first, so that its right answer is lying there for the saboteur to
  /// leave.
  static void expect_caught(const std::string& honest_variant, const std::string& saboteur,
                            Memory memory, u64 size) {
    Builtin sabotaged = builtin();
    for (AnyKernelSpec& any : sabotaged.specs) {
      std::visit(
          [&]<class T>(KernelSpec<T>& spec) {
            honest<T> = spec;
            auto& code = std::ranges::find(spec.variants, saboteur, &VariantSpec<T>::name)->code;
            if (std::holds_alternative<CpuVariant<T>>(code)) {
              code = cpu_saboteur<T>;
            } else {
              code = gpu_saboteur<T>;
            }
          },
          any);
    }
    const Benchmark kernel = make_benchmark(sabotaged);
    for (const Fault fault :
         {Fault::no_write, Fault::last_dropped, Fault::not_a_number, Fault::only_first_run}) {
      for (const Type type : kernel.types) {
        planted = fault;
        cpu_runs = 0;
        SCOPED_TRACE(static_cast<int>(fault));
        // pi with one step fewer is a valid rule again, whose value differs only while the steps
        // are few.
        const Axes axes{.types = {type},
                        .sizes = {kernel.subject.estimates ? 3 : size},
                        .variants = {honest_variant, saboteur},
                        .memories = {memory}};
        const std::vector<Result> results = measure_axes(kernel, axes);
        expect_status({results.at(0)}, Status::ok);
        expect_status({results.at(1)}, Status::wrong);
        // The pipeline's saboteur spoils the end of every chunk.
        const std::string element = saboteur == "tuned" ? "" : std::to_string(size - 1) + " is ";
        const bool names_element = results[1].reason.value_or("").starts_with("element " + element);
        const bool has_output = kernel.work(results[1], {}).writes_array;
        EXPECT_TRUE(names_element || !has_output || fault != Fault::not_a_number)
            << results[1].reason.value_or("");
      }
    }
  }
};

TEST_P(PlantedFaults, OnTheCpu) {
  for (const u64 size : {33, (1 << 22) + 1})
    expect_caught("cpu-simd", "cpu-scalar", Memory::device, size);
}

TEST_P(PlantedFaults, OnTheGpu) {
  REQUIRE_GPU();
  for (const u64 size : {33, (1 << 24) + 1})
    expect_caught("tuned", "textbook", Memory::device, size);
  expect_caught("tuned", "textbook", Memory::managed, 65537);
  expect_caught("tuned", "textbook", Memory::pinned, 65537);
}

// In each type one of these sizes is 1 MiB: a chunk for each lane, which still holds the last run's
// answer.
TEST_P(PlantedFaults, InTheHostPipeline) {
  REQUIRE_GPU();
  for (const Memory memory : {Memory::pinned, Memory::pageable}) {
    for (const u64 size : {1 << 17, 1 << 18}) expect_caught("textbook", "tuned", memory, size);
  }
}

INSTANTIATE_TEST_SUITE_P(, PlantedFaults, EachKernel::all(), EachKernel::name);

}  // namespace
}  // namespace gpubench
