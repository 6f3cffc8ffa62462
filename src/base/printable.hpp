// Text from files and arguments, made safe to print and measured in a terminal's columns.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace gpubench {

/// Valid UTF-8 that cannot steer a terminal: bad bytes and control characters become U+FFFD, and
/// line breaks and tabs become spaces.
std::string printable(std::string_view text);

/// The columns that valid UTF-8 takes, at one a character.
size_t display_width(std::string_view text);

/// Breaks the text at spaces into lines of at most `width` columns, and indents those after the
/// first.
Strings wrapped(std::string_view text, size_t width, size_t indent);

}  // namespace gpubench
