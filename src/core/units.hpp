// Quantities as people read them. Nothing here depends on the locale.
#pragma once

#include <string>
#include <string_view>

#include "core/integers.hpp"

namespace gpubench {

std::string count_text(u64 count);                        ///< 1,048,576
std::string counted(u64 count, std::string_view noun);    ///< 1 case, 2 cases
std::string size_text(u64 size);                          ///< 2^20, or 1,000,003
std::string bytes_text(u64 bytes);                        ///< 1.50 GiB
std::string seconds_text(double seconds);                 ///< 88.12 µs
std::string ratio_text(double ratio);                     ///< 1.25×
std::string percent_text(double fraction, int decimals);  ///< 91.4%

/// At least this many significant digits, never with an exponent: 0.0123, 12.3, 12,345.
std::string rounded_text(double value, int digits = 3);

}  // namespace gpubench
