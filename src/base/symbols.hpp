// The names that a C++ compiler gives to functions, as their authors wrote them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpubench {

/// "scale<4>(float*, int)", with no return type. Nothing for a name that is not mangled.
std::optional<std::string> demangled(const std::string& name);

/// Where the parenthesis opens that the text's last character closes, or npos.
size_t parameter_list_start(std::string_view text);

}  // namespace gpubench
