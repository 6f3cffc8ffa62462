#pragma once

#include <string>
#include <string_view>

namespace gpubench {

/// Valid UTF-8 that cannot steer a terminal: bad bytes and control characters become U+FFFD, and
/// line breaks and tabs become spaces.
std::string printable(std::string_view text);

/// The columns that valid UTF-8 takes, at one a character.
size_t display_width(std::string_view text);

}  // namespace gpubench
