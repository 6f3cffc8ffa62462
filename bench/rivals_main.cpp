// gpubench with rivals as further variants, so that each is checked and timed like ours, beside
// ours, in one process.
#include <algorithm>

#include "cli/program.hpp"
#include "gpu/cuda_hardware.hpp"
#include "kernels/builtin.hpp"
#include "rivals.hpp"

namespace gpubench::rivals {
namespace {

Total<double> add_with_plain_openmp(const Operands<double>& data, u64 first, u64 end) {
#pragma omp parallel for
  for (u64 i = first; i < end; ++i) data.out[i] = data.a[i] + data.b[i];
  return 0;
}

/// A built-in kernel in one type, with more variants.
template <class T>
Benchmark with_rivals(const std::string& original, const std::string& name,
                      const std::vector<VariantSpec<T>>& rivals) {
  const std::vector<Builtin> all = builtins();
  Builtin builtin = *std::ranges::find(all, original, &Builtin::name);
  builtin.name = name;
  std::erase_if(builtin.specs, [](const AnyKernelSpec& any) {
    return !std::holds_alternative<KernelSpec<T>>(any);
  });
  std::ranges::copy(rivals, std::back_inserter(std::get<KernelSpec<T>>(builtin.specs[0]).variants));
  return make_benchmark(builtin);
}

Catalog rival_catalog() {
  return {with_rivals<double>("add", "add", {{"cpu-openmp", add_with_plain_openmp}}),
          with_rivals<float>("square-sum", "square-sum",
                             {{"cub-one-pass", square_sum_in_one_cub_pass}}),
          with_rivals<float>("pi", "pi-f32",
                             {{"cub-f32-total", pi_with_narrow_cub_total},
                              {"ieee-each-step", pi_dividing_each_step<float, false>},
                              {"approximate-each-step", pi_dividing_each_step<float, true>}}),
          with_rivals<double>("pi", "pi-f64",
                              {{"ieee-each-step", pi_dividing_each_step<double, false>},
                               {"approximate-each-step", pi_dividing_each_step<double, true>}})};
}

}  // namespace
}  // namespace gpubench::rivals

int main(int argc, char** argv) {
  using namespace gpubench;
  gpu::CudaHardware hardware;
  return cli::run({argv + 1, argv + argc}, {rivals::rival_catalog(), hardware});
}
