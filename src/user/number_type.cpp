#include "user/number_type.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace gpubench::user {
namespace {

struct ScalarFacts {
  const char* name;
  u32 bytes;
  const char* other_names;  // in C++, and as the stems of CUDA's vector types
};

// In Scalar's order.
constexpr std::array<ScalarFacts, 12> scalars{{
    {"i8", 1, "char,signed char"},
    {"u8", 1, "unsigned char,uchar"},
    {"i16", 2, "short"},
    {"u16", 2, "unsigned short,ushort"},
    {"i32", 4, "int"},
    {"u32", 4, "unsigned int,unsigned,uint"},
    {"i64", 8, "long,long long,longlong"},
    {"u64", 8, "unsigned long,unsigned long long,ulong,ulonglong,size_t"},
    {"f16", 2, "__half,half"},
    {"bf16", 2, "__nv_bfloat16"},
    {"f32", 4, "float"},
    {"f64", 8, "double"},
}};

std::optional<Scalar> scalar_named(std::string_view name) {
  for (size_t i = 0; i < scalars.size(); ++i) {
    if (name == scalars.at(i).name || std::ranges::count(split(scalars.at(i).other_names, ','), name) > 0) {
      return static_cast<Scalar>(i);
    }
  }
  return std::nullopt;
}

}  // namespace

u32 bytes_of(Scalar scalar) { return scalars.at(static_cast<size_t>(scalar)).bytes; }

std::optional<NumberType> number_type_named(std::string_view name) {
  if (const auto scalar = scalar_named(name)) return NumberType{*scalar};
  if (name.ends_with("_16a") || name.ends_with("_32a")) name.remove_suffix(4);  // CUDA 13's double4_32a
  if (name.empty() || name.back() < '1' || name.back() > '4') return std::nullopt;
  const auto lanes = static_cast<u32>(name.back() - '0');
  name.remove_suffix(name.size() > 1 && name[name.size() - 2] == 'x' ? 2 : 1);
  const auto scalar = scalar_named(name);
  return scalar ? std::optional(NumberType{*scalar, lanes}) : std::nullopt;
}

std::string name_of(NumberType type) {
  const std::string scalar = scalars.at(static_cast<size_t>(type.scalar)).name;
  return type.lanes == 1 ? scalar : scalar + "x" + std::to_string(type.lanes);
}

}  // namespace gpubench::user
