// gpubench with rivals as further variants, so that each is checked and timed like ours, beside
// ours, in one process.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "arrays/array.hpp"
#include "base/errors.hpp"
#include "cli/program.hpp"
#include "gpu/cuda_hardware.hpp"
#include "kernels/builtin.hpp"
#include "kernels/pi/variants.hpp"
#include "kernels/sum/variants.hpp"
#include "rivals.hpp"

namespace gpubench::rivals {
namespace {

template <class T>
Total<T> add_with_plain_openmp(const Operands<T>& data, u64 first, u64 end) {
#pragma omp parallel for
  for (u64 i = first; i < end; ++i) data.out[i] = data.a[i] + data.b[i];
  return 0;
}

template <class T>
Launcher<T> absent(const Shape& /*shape*/) {
  throw CaseSkipped("this rival is for another type or memory");
}

/// Adds a variant in T. In other types it is a GPU variant that is skipped, unless it is added
/// there too.
template <class T>
void add_rival(Builtin& kernel, const std::string& name, decltype(VariantSpec<T>::code) code) {
  const auto add = [&]<class U>(KernelSpec<U>& spec) {
    auto rival = std::ranges::find(spec.variants, name, &VariantSpec<U>::name);
    if (rival == spec.variants.end()) rival = spec.variants.insert(rival, {name, absent<U>});
    if constexpr (std::is_same_v<T, U>) rival->code = code;
  };
  for (AnyKernelSpec& any : kernel.specs) std::visit(add, any);
}

/// A variant for each build of native_loops.cpp in the folder that GPUBENCH_NATIVE_LOOPS names.
void add_native_loops(std::vector<Builtin>& kernels) {
  const char* folder = std::getenv("GPUBENCH_NATIVE_LOOPS");
  if (folder == nullptr) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path& file = entry.path();
    void* library = dlopen(file.c_str(), RTLD_NOW);
    if (library == nullptr) throw EnvironmentError(dlerror());
    const auto loop =
        reinterpret_cast<void* (*)(const char*, bool, u64)>(dlsym(library, "native_loop"));
    for (Builtin& kernel : kernels) {
      const auto add = [&]<class T>(KernelSpec<T>& spec) {
        void* code = loop(kernel.name.c_str(), std::is_integral_v<T>, sizeof(T));
        spec.variants.push_back({file.stem(), reinterpret_cast<CpuVariant<T>>(code)});
      };
      for (AnyKernelSpec& any : kernel.specs) std::visit(add, any);
    }
  }
}

constexpr Pattern copied_pattern{Values::one_to_two};

/// Two arrays of the job's size, for a plain cudaMemcpyAsync.
struct Copy {
  Copy(const Job& job, Memory source, Memory target)
      : from({job.type.value_or(Type{})}, job.size, source),
        to({job.type.value_or(Type{})}, job.size, target) {
    fill(from.elements(), copied_pattern);
  }

  void enqueue(cudaStream_t stream) const {
    gpu::copy(to.data<void>(), from.data<void>(), from.elements().bytes(), stream);
  }

  Array from;
  Array to;
};

/// A case that computes nothing: `run` must make the copies.
BoundCase copying(const std::vector<Copy>& copies, std::function<void()> run) {
  return {.run = std::move(run),
          .poison =
              [=] {
                for (const Copy& copy : copies) poison(copy.to.elements());
              },
          .check =
              [=] {
                for (const Copy& copy : copies) {
                  if (scan(copy.to.elements(), {copied_pattern}).first_difference != Scan::none)
                    return Check{.fault = Reason{Cause::mismatch, "a copy did not arrive"}};
                }
                return Check{};
              }};
}

BoundCase copy_on_the_card(const Job& job) {
  const Copy copy(job, Memory::device, Memory::device);
  return copying({copy}, [=] { copy.enqueue(gpu::current_device().stream); });
}

/// What the link can do: one whole array goes up while another comes down.
BoundCase copies_both_ways(const Job& job) {
  const Copy up(job, Memory::pinned, Memory::device);
  const Copy down(job, Memory::device, Memory::pinned);
  return copying({up, down}, [=, second_stream = std::shared_ptr<CUstream_st>(gpu::make_stream())] {
    up.enqueue(gpu::current_device().stream);
    down.enqueue(second_stream.get());
    gpu::wait_for(second_stream.get());
  });
}

class WithCopies final : public Problem {
 public:
  explicit WithCopies(std::unique_ptr<Problem> kernel) : kernel_(std::move(kernel)) {}

  BoundCase bind(const Case& asked) override {
    const auto is = [&](std::string_view variant, Memory memory) {
      return asked.implementation.variant == variant && asked.timing.memory == memory;
    };
    if (is("link", Memory::pinned)) return copies_both_ways(asked.job);
    return is("memcpy", Memory::device) ? copy_on_the_card(asked.job) : kernel_->bind(asked);
  }

 private:
  std::unique_ptr<Problem> kernel_;
};

Catalog rival_catalog() {
  std::vector<Builtin> kernels = builtins();
  const auto named = [&](const std::string& name) -> Builtin& {
    return *std::ranges::find(kernels, name, &Builtin::name);
  };
  const auto add_in_type = [&]<class T>(T /*tag*/) {
    add_rival<T>(named("sum"), "cub-one-kernel", sum_in_one_cub_kernel<T>);
    if constexpr (std::is_floating_point_v<T>) {
      add_rival<T>(named("square-sum"), "cub-one-kernel", square_then_sum_in_one_cub_kernel<T>);
      add_rival<T>(named("pi"), "cub-one-kernel", pi_in_one_cub_kernel<T>);
      add_rival<T>(named("pi"), "ieee-each-step", pi_dividing_each_step<T, false>);
      add_rival<T>(named("pi"), "approximate-each-step", pi_dividing_each_step<T, true>);
    }
  };
  add_in_type(i32{});
  add_in_type(float{});
  add_in_type(double{});
  add_rival<i32>(named("sum"), "large-tiles", sum_in_large_tiles<true>);
  add_rival<i32>(named("sum"), "large-tiles-unguarded", sum_in_large_tiles<false>);
  add_rival<float>(named("sum"), "cub-in-groups", sum::with_cub_in_groups);
  add_rival<float>(named("pi"), "cub-in-groups", pi::with_cub_in_groups);
  add_rival<float>(named("pi"), "cub-f32-total", pi_with_narrow_cub_total);
  add_rival<float>(named("square-sum"), "cub-one-pass", square_sum_in_one_cub_pass);
  // WithCopies takes these two over.
  add_rival<double>(named("square"), "link", absent<double>);
  add_rival<double>(named("square"), "memcpy", absent<double>);
  add_rival<float>(named("add"), "cpu-openmp", add_with_plain_openmp<float>);
  add_rival<double>(named("add"), "cpu-openmp", add_with_plain_openmp<double>);
  add_native_loops(kernels);

  Catalog catalog;
  for (const Builtin& kernel : kernels) {
    Benchmark& benchmark = catalog.emplace_back(make_benchmark(kernel));
    benchmark.prepare = [prepare = benchmark.prepare](const Task& task, const Settings& settings) {
      return std::make_unique<WithCopies>(prepare(task, settings));
    };
  }
  return catalog;
}

}  // namespace
}  // namespace gpubench::rivals

int main(int argc, char** argv) {
  using namespace gpubench;
  gpu::CudaHardware hardware;
  return cli::run({argv + 1, argv + argc}, {rivals::rival_catalog(), hardware});
}
