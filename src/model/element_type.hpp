// The types that an array's elements can have, and their names in C++, NumPy and our own results.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/integers.hpp"
#include "base/names.hpp"

namespace gpubench {

enum class Type { f32, f64, i32, f16, bf16, i8, i16, i64, u8, u16, u32, u64, boolean };
constexpr auto spellings(Type) {
  return std::array{"f32", "f64", "i32", "f16", "bf16", "i8",  "i16",
                    "i64", "u8",  "u16", "u32", "u64",  "bool"};
}

constexpr bool is_floating(Type type) { return type <= Type::bf16 && type != Type::i32; }
constexpr bool is_signed(Type type) { return type <= Type::i64; }
u64 bytes_of(Type type);

/// By any of its names, in lower case: f32, float, float32, np.float32.
std::optional<Type> type_named(std::string_view name);

/// A scalar, or a vector of them like float4.
struct NumberType {
  Type scalar = Type::f32;
  u32 lanes = 1;
  bool is_struct = false;  ///< of which only the size is known: its lanes are its bytes

  [[nodiscard]] u64 bytes() const { return bytes_of(scalar) * lanes; }
  bool operator==(const NumberType&) const = default;
};

/// A scalar's name, or a vector's: float4, f32x4.
std::optional<NumberType> number_type_named(std::string_view name);

/// "f32", "f32x4".
std::string name_of(NumberType type);

}  // namespace gpubench
