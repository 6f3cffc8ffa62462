// square: y = x², out of place. This file has its CPU variants and its description.
#include "kernels/builtin.hpp"
#include "kernels/cpu_loops.hpp"
#include "kernels/square/variants.hpp"

namespace gpubench::square {
namespace {

template <class T>
Total<T> cpu_scalar(const Operands<T>& data, u64 first, u64 end) {
  for (u32 pass = 0; pass < data.repeat; ++pass) {
    for (u64 i = first; i < end; ++i) {
      data.out[i] = data.a[i] * data.a[i];
      keep_scalar();
    }
    compiler_barrier();
  }
  return 0;
}

template <class T>
Total<T> cpu_simd(const Operands<T>& data, u64 first, u64 end) {
  for (u32 pass = 0; pass < data.repeat; ++pass) {
    simd_map([](T x) { return x * x; }, data.out, first, end, data.a);
    compiler_barrier();
  }
  return 0;
}

template <class T>
KernelSpec<T> spec() {
  return {.output = Output::separate,
          .values = Values::one_to_two,
          .reference = [](T x, T /*unused*/) { return x * x; },
          .relative_tolerance = 1e-12,  // for the order in which y is summed; y itself is exact
          .variants = {{"textbook", textbook<T>, any_shape},
                       {"tuned", tuned<T>, any_shape, Transfers::tuned},
                       {"cub", with_cub<T>},
                       {"cpu-scalar", cpu_scalar<T>},
                       {"cpu-simd", cpu_simd<T>, any_threads}}};
}

}  // namespace

Builtin builtin() {
  return {.name = "square",
          .summary = "y = x², out of place",
          .specs = {spec<double>(), spec<float>()},

          .takes_repeat = true};
}

}  // namespace gpubench::square
