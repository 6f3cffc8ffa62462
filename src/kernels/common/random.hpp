// The default input. Each element is a function of the seed and its index alone, so the host and
// the GPU make the same data, in any order, on every machine.
#pragma once

#include <cstring>

#include "kernels/common/operands.hpp"

namespace gpubench {

enum class Values {
  whole_numbers,  ///< 1 to 255: totals are exact, and one element too few or too many always shows
  one_to_two,     ///< [1, 2), with every bit of the mantissa in use
};

/// SplitMix64's output for this state and index. For one index it maps states one to one.
HOST_DEVICE inline u64 scramble(u64 state, u64 index) {
  u64 bits = state + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// std::bit_cast, which device code cannot call. By value: through a reference, nvcc reads bytes.
template <class To, class From>
HOST_DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// One array's worth of random values.
struct RandomSequence {
  Values values;
  u64 key;

  template <class T>
  [[nodiscard]] HOST_DEVICE T at(u64 index) const {
    const u64 bits = scramble(key, index);
    if constexpr (std::is_same_v<T, double>) {
      if (values == Values::one_to_two) return same_bits<T>(u64{0x3ff} << 52 | bits >> 12);
    } else if constexpr (std::is_same_v<T, float>) {
      if (values == Values::one_to_two) return same_bits<T>(static_cast<u32>(u64{0x7f} << 23 | bits >> 41));
    }
    return static_cast<T>(static_cast<i32>(1 + ((bits >> 32) * 255 >> 32)));
  }
};

}  // namespace gpubench
