// sum: Σx.
#include "kernels/builtin.hpp"
#include "kernels/cpu_loops.hpp"
#include "kernels/sum/variants.hpp"

namespace gpubench::sum {
namespace {

template <class T>
Total<T> cpu_scalar(const Operands<T>& data, u64 first, u64 end) {
  Total<T> total = 0;
  for (u64 i = first; i < end; ++i) {
    total += data.a[i];
    keep_scalar();
  }
  return total;
}

template <class T>
Total<T> cpu_simd(const Operands<T>& data, u64 first, u64 end) {
  return simd_sum<T>(first, end, [x = data.a](u64 i) { return x[i]; });
}

u64 scratch_bytes(const Shape& shape) {
  const TreePasses passes(shape);
  return (passes.first_sums + passes.second_sums) * sizeof(double);
}

template <class T>
KernelSpec<T> spec() {
  return {
      .has_total = true,
      .classic = [](u32 /*input*/, u64 /*index*/, int draw) { return static_cast<T>(draw % 10); },
      .reference = [](T x, T /*unused*/) { return x; },
      .variants = {{"textbook", textbook<T>, any_block, Transfers::plain, scratch_bytes},
                   {"tuned", tuned<T>, any_shape, Transfers::tuned},
                   {"cub", with_cub<T>},
                   {"cpu-scalar", cpu_scalar<T>},
                   {"cpu-simd", cpu_simd<T>, any_threads}}};
}

}  // namespace

Builtin builtin() {
  return {.name = "sum",
          .summary = "the sum of an array",
          .specs = {spec<i32>(), spec<float>(), spec<double>()}};
}

}  // namespace gpubench::sum
