// The one spelling of each enumerator, shared by flags, tables and JSON.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace gpubench {

// An enum takes part by declaring, beside itself, `spellings(Enum)`: its names in enumerator order.

template <class Enum>
std::string name_of(Enum value) {
  return spellings(value).at(static_cast<size_t>(value));
}

template <class Enum>
Strings names_of() {
  const auto names = spellings(Enum{});
  return {names.begin(), names.end()};
}

template <class Enum>
std::optional<Enum> named(std::string_view name) {
  const auto names = spellings(Enum{});
  for (size_t i = 0; i < names.size(); ++i) {
    if (name == names.at(i)) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace gpubench
