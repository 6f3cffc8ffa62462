#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/integers.hpp"

namespace gpubench::user {

enum class Scalar { i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64 };

constexpr bool is_floating(Scalar scalar) { return scalar >= Scalar::f16; }
u32 bytes_of(Scalar scalar);

/// A scalar, or a vector of them like float4.
struct NumberType {
  Scalar scalar = Scalar::f32;
  u32 lanes = 1;

  [[nodiscard]] u64 bytes() const { return u64{bytes_of(scalar)} * lanes; }
  bool operator==(const NumberType&) const = default;
};

/// By its name in C++ as the demangler spells it ("unsigned int", "float4"), or in --args ("u32", "f32x4").
std::optional<NumberType> number_type_named(std::string_view name);

/// "f32", "f32x4".
std::string name_of(NumberType type);

}  // namespace gpubench::user
