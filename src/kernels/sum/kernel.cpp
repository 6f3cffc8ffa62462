// sum: Σx.
#include "kernels/common/cpu_loops.hpp"
#include "kernels/common/recipe.hpp"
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

template <class T>
Recipe<T> recipe() {
  return {.has_total = true,
          .classic = [](u32 /*input*/, u64 /*index*/, int draw) { return static_cast<T>(draw % 10); },
          .reference = [](T x, T /*unused*/) { return x; },
          .textbook = textbook<T>,
          .tuned = tuned<T>,
          .cub = with_cub<T>,
          .cpu_scalar = cpu_scalar<T>,
          .cpu_simd = cpu_simd<T>};
}

u64 scratch_bytes(const Case& asked) {
  if (asked.variant != "textbook") return 0;
  const TreePasses passes({.size = asked.size, .block = asked.block});
  return (passes.first_sums + passes.second_sums) * sizeof(double);
}

}  // namespace

Builtin builtin() {
  return {.name = "sum",
          .summary = "the sum of an array",
          .recipes = {recipe<i32>(), recipe<float>(), recipe<double>()},
          .scratch_bytes = scratch_bytes};
}

}  // namespace gpubench::sum
