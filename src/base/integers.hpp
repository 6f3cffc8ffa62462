// Short names for the integer types, and the binary multiples.
#pragma once

#include <cstdint>

namespace gpubench {

using i32 = std::int32_t;
using i64 = std::int64_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

constexpr u64 KiB = 1024;
constexpr u64 MiB = 1024 * KiB;
constexpr u64 GiB = 1024 * MiB;

constexpr u64 divide_up(u64 count, u64 divisor) { return (count + divisor - 1) / divisor; }

}  // namespace gpubench
