// A built-in kernel's arrays and totals, as its variants see them.
#pragma once

#include <type_traits>

#include "arrays/pattern.hpp"

namespace gpubench {

/// Totals are 64 bits wide. An i32 would overflow, and an f32 stops growing at 2^24.
template <class T>
using Total = std::conditional_t<std::is_integral_v<T>, i64, double>;

/// What a handful of elements are added in, on their way into a total.
template <class T>
using Partial = std::conditional_t<std::is_integral_v<T>, i64, T>;

/// What one run works on. A kernel's unused arrays are null, and in place `out` is `a`. Each array
/// starts on a 64-byte boundary.
template <class T>
struct Operands {
  const T* a = nullptr;
  const T* b = nullptr;
  T* out = nullptr;
  Total<T>* total = nullptr;
  u64 size = 0;
  u32 repeat = 1;
};

}  // namespace gpubench
