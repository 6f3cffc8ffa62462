// square-sum: x = x² in place, and the sum of the squares.
#include "kernels/common/cpu_loops.hpp"
#include "kernels/common/recipe.hpp"
#include "kernels/square_sum/variants.hpp"

namespace gpubench::square_sum {
namespace {

template <class T>
Total<T> cpu_scalar(const Operands<T>& data, u64 first, u64 end) {
  Total<T> total = 0;
  for (u64 i = first; i < end; ++i) {
    total += data.out[i] *= data.out[i];
    keep_scalar();
  }
  return total;
}

template <class T>
Total<T> cpu_simd(const Operands<T>& data, u64 first, u64 end) {
  return simd_sum<T>(first, end, [x = data.out](u64 i) { return x[i] *= x[i]; });
}

template <class T>
Recipe<T> recipe() {
  return {.output = Output::in_place,
          .has_total = true,
          .reference = [](T x, T /*unused*/) { return x * x; },
          .textbook = textbook<T>,
          .tuned = tuned<T>,
          .cub = with_cub<T>,
          .cpu_scalar = cpu_scalar<T>,
          .cpu_simd = cpu_simd<T>};
}

}  // namespace

Builtin builtin() {
  return {.name = "square-sum",
          .summary = "x = x² in place, and the sum of the squares",
          .recipes = {recipe<float>(), recipe<double>()}};
}

}  // namespace gpubench::square_sum
