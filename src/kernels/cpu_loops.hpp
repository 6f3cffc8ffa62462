// The loops that the CPU variants share.
#pragma once

#include <array>

#include "host/simd.hpp"
#include "kernels/operands.hpp"

namespace gpubench {

/// Call this in a loop's body to stop the compiler from vectorising it. It emits no instruction.
inline void keep_scalar() { asm volatile(""); }

/// A compiler barrier for memory, so that repeated passes are not merged into one.
inline void compiler_barrier() { asm volatile("" ::: "memory"); }

/// Sets out[i] = operation(inputs[i]...) for i in [first, end), with SIMD. out + first must be
/// aligned to a cache line.
template <class T, class Operation, class... Inputs>
void simd_map(Operation operation, T* out, u64 first, u64 end, const Inputs*... inputs) {
  host::with_simd([=](auto isa) {
    const auto element = [=](u64 i) { return operation(inputs[i]...); };
    constexpr u64 width = host::line_bytes / sizeof(T);
    const u64 bytes = (end - first) * sizeof(T);
    u64 done = first;
    // If the output is too large for a core's cache, use non-temporal stores. They avoid reading
    // each line before overwriting it.
    if (bytes > 3 * MiB / 2) {
      for (; done + width <= end; done += width) {
        alignas(host::line_bytes) std::array<T, width> line;
#pragma omp simd
        for (u64 lane = 0; lane < width; ++lane) line[lane] = element(done + lane);
        isa.stream(out + done, line.data());
      }
      isa.fence();
    }
    // A store is slow if its line is not in L1. So unless all the arrays fit there, prefetch.
    const bool fits_in_l1 = (1 + sizeof...(inputs)) * bytes <= 32 * KiB;
    for (; done + 4 * width <= end; done += 4 * width) {
      if (!fits_in_l1 && done + 12 * width <= end) {
        for (u64 line = 8; line < 12; ++line) __builtin_prefetch(out + done + line * width, 1);
      }
#pragma GCC ivdep
#pragma GCC unroll 16
      for (u64 i = 0; i < 4 * width; ++i) out[done + i] = element(done + i);
    }
#pragma GCC ivdep
    for (; done < end; ++done) out[done] = element(done);
  });
}

/// The number of terms that simd_sum adds side by side, as one row.
template <class T>
constexpr u64 simd_row = 2 * host::line_bytes / sizeof(T);

/// The sum of term(i) for i in [first, end), with SIMD. As on the GPU, `Rows` terms are added in
/// the element type before they join the 64-bit total.
template <class T, u64 Rows = 4, class Term>
Total<T> simd_sum(u64 first, u64 end, Term term) {
  return host::with_simd([=](auto /*isa*/) {
    constexpr u64 width = simd_row<T>;
    std::array<Total<T>, width> sums{};
    u64 done = first;
    for (; done + Rows * width <= end; done += Rows * width) {
#pragma omp simd
      for (u64 lane = 0; lane < width; ++lane) {
        Partial<T> partial = term(done + lane);
#pragma GCC unroll 8
        for (u64 row = 1; row < Rows; ++row) partial += term(done + row * width + lane);
        sums[lane] += partial;
      }
    }
    Total<T> total = 0;
#pragma omp simd reduction(+ : total)
    for (u64 lane = 0; lane < width; ++lane) total += sums[lane];
    for (; done < end; ++done) total += term(done);
    return total;
  });
}

}  // namespace gpubench
