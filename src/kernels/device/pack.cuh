// Loads and stores of sixteen bytes.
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

/// For data that is read once: its lines are the first to leave the cache.
template <class T>
__device__ Pack<T> stream_pack(const T* array, u64 pack) {
  return same_bits<Pack<T>>(__ldcs(reinterpret_cast<const uint4*>(array) + pack));
}

template <class T>
__device__ void store_pack(T* array, u64 pack, const Pack<T>& value) {
  reinterpret_cast<uint4*>(array)[pack] = same_bits<uint4>(value);
}

}  // namespace gpubench
