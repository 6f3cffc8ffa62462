// The kernels as plain loops, for the compiler to do its best with. cpu_targets.py compiles this
// with -march=native on the machine that it measures, and gpubench-rivals loads it.
#include <string_view>

#include "kernels/operands.hpp"

namespace gpubench::native {
namespace {

template <class T>
Total<T> square(const Operands<T>& data, u64 first, u64 end) {
  const T* __restrict x = data.a;
  T* __restrict y = data.out;
  for (u64 i = first; i < end; ++i) y[i] = x[i] * x[i];
  return 0;
}

template <class T>
Total<T> square_sum(const Operands<T>& data, u64 first, u64 end) {
  T* x = data.out;
  Total<T> total = 0;
  for (u64 i = first; i < end; ++i) total += x[i] *= x[i];
  return total;
}

template <class T>
Total<T> add(const Operands<T>& data, u64 first, u64 end) {
  const T* __restrict a = data.a;
  const T* __restrict b = data.b;
  T* __restrict c = data.out;
  for (u64 i = first; i < end; ++i) c[i] = a[i] + b[i];
  return 0;
}

template <class T>
Total<T> sum(const Operands<T>& data, u64 first, u64 end) {
  Total<T> total = 0;
  for (u64 i = first; i < end; ++i) total += data.a[i];
  return total;
}

/// For under 2^31 steps: a 32-bit counter is the quickest to convert.
template <class T>
Total<T> pi(const Operands<T>& data, u64 first, u64 end) {
  const T width = 1 / static_cast<T>(data.size);
  double total = 0;
  for (auto step = static_cast<i32>(first); step < static_cast<i32>(end); ++step) {
    const T x = (static_cast<T>(step) + T{0.5}) * width;
    total += 4 / (1 + x * x);
  }
  return total * width;
}

template <class T>
void* loop_of(std::string_view kernel) {
  return reinterpret_cast<void*>(kernel == "square"       ? square<T>
                                 : kernel == "square-sum" ? square_sum<T>
                                 : kernel == "add"        ? add<T>
                                 : kernel == "sum"        ? sum<T>
                                                          : pi<T>);
}

}  // namespace

/// The kernel's CpuVariant, for elements of this kind and size.
extern "C" void* native_loop(const char* kernel, bool integer, u64 bytes) {
  if (integer) return reinterpret_cast<void*>(sum<i32>);
  return bytes == sizeof(float) ? loop_of<float>(kernel) : loop_of<double>(kernel);
}

}  // namespace gpubench::native
