// gpubench with rivals in the places of some variants, so that each is checked and timed like ours,
// beside ours, in one process. Each kernel's summary in --help says which variant is what.
#include <algorithm>

#include "cli/commands.hpp"
#include "gpu/cuda_hardware.hpp"
#include "kernels/catalog.hpp"
#include "rivals.hpp"

namespace gpubench::rivals {
namespace {

Total<double> add_with_plain_openmp(const Operands<double>& data, u64 first, u64 end) {
#pragma omp parallel for
  for (u64 i = first; i < end; ++i) data.out[i] = data.a[i] + data.b[i];
  return 0;
}

/// A built-in kernel under another name, after a change to its first recipes.
template <class Change>
Kernel altered(const std::string& original, const std::string& name, const std::string& summary, Change change) {
  const std::vector<Builtin> all = builtins();
  Builtin builtin = *std::ranges::find(all, original, &Builtin::name);
  builtin.name = name;
  builtin.summary = summary;
  change(builtin.recipes);
  return make_kernel(builtin);
}

template <class T>
void divide_each_step(AnyRecipe& recipe) {
  std::get<Recipe<T>>(recipe).textbook = pi_dividing_each_step<T, false>;
  std::get<Recipe<T>>(recipe).cub = pi_dividing_each_step<T, true>;
}

Catalog rival_catalog() {
  return {altered("add", "add-openmp", "in f64, cpu-scalar is a plain OpenMP loop",
                  [](auto& recipes) { std::get<Recipe<double>>(recipes[0]).cpu_scalar = add_with_plain_openmp; }),
          altered("square-sum", "square-sum-one-pass", "in f32, cub is one TransformReduce that also stores",
                  [](auto& recipes) { std::get<Recipe<float>>(recipes[0]).cub = square_sum_in_one_cub_pass; }),
          altered("pi", "pi-narrow-total", "in f32, cub keeps an f32 total",
                  [](auto& recipes) { std::get<Recipe<float>>(recipes[0]).cub = pi_with_narrow_cub_total; }),
          altered("pi", "pi-each-step", "textbook is tuned with an IEEE division a step; cub, with an approximate one",
                  [](auto& recipes) {
                    divide_each_step<float>(recipes[0]);
                    divide_each_step<double>(recipes[1]);
                  })};
}

}  // namespace
}  // namespace gpubench::rivals

int main(int argc, char** argv) {
  using namespace gpubench;
  gpu::CudaHardware hardware;
  cli::Environment environment{rivals::rival_catalog(), hardware, nullptr};
  return cli::run({argv + 1, argv + argc}, environment);
}
