// add: c = a + b. This file has its CPU variants and its description.
#include <cmath>

#include "kernels/add/variants.hpp"
#include "kernels/builtin.hpp"
#include "kernels/cpu_loops.hpp"

namespace gpubench::add {
namespace {

/// The classroom input. a and b are as large as 2^31 and nearly cancel, which f32 cannot resolve,
/// so only f64 has it.
double classic(u32 input, u64 index, int draw) {
  const auto i = static_cast<double>(index);
  return input == 0 ? std::sin(i) * std::sin(draw) + draw : std::cos(i) * std::cos(i) - draw;
}

template <class T>
Total<T> cpu_scalar(const Operands<T>& data, u64 first, u64 end) {
  for (u64 i = first; i < end; ++i) {
    data.out[i] = data.a[i] + data.b[i];
    keep_scalar();
  }
  return 0;
}

template <class T>
Total<T> cpu_simd(const Operands<T>& data, u64 first, u64 end) {
  simd_map([](T a, T b) { return a + b; }, data.out, first, end, data.a, data.b);
  return 0;
}

template <class T>
KernelSpec<T> spec(T (*classic_input)(u32, u64, int)) {
  return {.inputs = 2,
          .output = Output::separate,
          .values = Values::one_to_two,
          .classic = classic_input,
          .reference = [](T a, T b) { return a + b; },
          // The classroom exercise's figure, 2 + mean(c + 1).
          .value = [](double sum, u64 size) { return 2 + (sum / static_cast<double>(size) + 1); },
          .relative_tolerance = 1e-12,  // for the order in which c is summed; c itself is exact
          .variants = {{"textbook", textbook<T>, any_block},
                       {"tuned", tuned<T>, any_shape, Transfers::tuned},
                       {"cub", with_cub<T>},
                       {"cpu-scalar", cpu_scalar<T>},
                       {"cpu-simd", cpu_simd<T>, any_threads}}};
}

}  // namespace

Builtin builtin() {
  return {.name = "add",
          .summary = "c = a + b",
          .specs = {spec<double>(classic), spec<float>(nullptr)}};
}

}  // namespace gpubench::add
