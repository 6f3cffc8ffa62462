// 16-byte loads and stores, with and without cache hints.
#pragma once

#include "arrays/pattern.hpp"

namespace gpubench {

/// Sixteen bytes of elements: the most that a thread moves with one instruction.
template <class T>
struct alignas(16) Pack {
  static constexpr u32 width = 16 / sizeof(T);
  T lanes[width];  // NOLINT(*-avoid-c-arrays): std::array's members are host functions
};

template <class T>
__device__ Pack<T> load_pack(const T* array, u64 pack) {
  return same_bits<Pack<T>>(reinterpret_cast<const uint4*>(array)[pack]);
}

/// A load for a kernel that stores as much as it loads. With the evict-last policy the L2 evicts
/// written lines before loaded ones, and DRAM serves that mix 1 to 2% faster. Turing has no such
/// policy, and gets a plain load.
template <class T>
__device__ Pack<T> load_pack_evict_last(const T* array, u64 pack) {
  const uint4* address = reinterpret_cast<const uint4*>(array) + pack;
#if __CUDA_ARCH__ >= 800
  u64 policy = 0;
  asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  uint4 words;
  asm volatile("ld.global.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(address), "l"(policy)
               : "memory");
  return same_bits<Pack<T>>(words);
#else
  return same_bits<Pack<T>>(*address);
#endif
}

/// A load for data that is read once. Its lines are the first to be evicted.
template <class T>
__device__ Pack<T> load_pack_evict_first(const T* array, u64 pack) {
  return same_bits<Pack<T>>(__ldcs(reinterpret_cast<const uint4*>(array) + pack));
}

template <class T>
__device__ void store_pack(T* array, u64 pack, const Pack<T>& value) {
  reinterpret_cast<uint4*>(array)[pack] = same_bits<uint4>(value);
}

}  // namespace gpubench
