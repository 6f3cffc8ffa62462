// How a kernel's folder describes one element type of its kernel. Everything else about a built-in
// kernel (memory, inputs, copies, checks) follows from this.
#pragma once

#include <functional>
#include <variant>

#include "core/kernel.hpp"
#include "kernels/common/launcher.hpp"
#include "kernels/common/random.hpp"

namespace gpubench {

enum class Output { none, separate, in_place };

/// Does the elements from `first` up to `end` on the calling thread, and returns their part of the
/// total, if the kernel has one. `first` is a multiple of 16.
template <class T>
using CpuVariant = Total<T> (*)(const Operands<T>&, u64 first, u64 end);

template <class T>
struct Recipe {
  u32 inputs = 1;
  Output output = Output::none;
  bool has_total = false;
  Values values = Values::whole_numbers;
  /// The classroom data: element `index` of input 0 or 1, from that element's draw of rand().
  T (*classic)(u32 input, u64 index, int draw) = nullptr;

  /// One element's result. The output is these, and the total is their sum.
  T (*reference)(T a, T b) = nullptr;
  /// The right total, for a kernel with no arrays.
  double (*exact_total)(u64 size) = nullptr;
  /// The reported `value`, from the total or, where there is none, from the sum of the output.
  double (*value)(double sum, u64 size) = [](double sum, u64 /*size*/) { return sum; };
  double absolute_tolerance = 0;
  double relative_tolerance = 0;

  GpuVariant<T> textbook = nullptr;
  GpuVariant<T> tuned = nullptr;
  GpuVariant<T> cub = nullptr;
  CpuVariant<T> cpu_scalar = nullptr;
  CpuVariant<T> cpu_simd = nullptr;
};

using AnyRecipe = std::variant<Recipe<float>, Recipe<double>, Recipe<i32>>;

struct Builtin {
  std::string name;
  std::string summary;
  std::vector<AnyRecipe> recipes;  ///< one for each type; the first is the default
  u64 default_size = u64{1} << 26;
  bool textbook_takes_grid = false;
  bool takes_repeat = false;
  /// The GPU scratch memory that a case needs, where it grows with the size.
  u64 (*scratch_bytes)(const Case&) = nullptr;
};

Kernel make_kernel(const Builtin& builtin);

}  // namespace gpubench
