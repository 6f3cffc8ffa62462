// The grammar of numbers, lists and ranges on the command line. Each parser throws an InputError
// that names the flag, the value and what would be accepted.
#pragma once

#include <string_view>
#include <vector>

#include "core/integers.hpp"

namespace gpubench {

struct Bounds {
  u64 least;
  u64 most;
};

/// A whole number: 1000000, 1e6, 1.5M, 4Ki, 2^20 or 2^24+1.
u64 parse_count(std::string_view flag, std::string_view text, Bounds bounds);

/// A list of numbers and ranges (32:1024:32, 2^10:2^28:x4), in order and without repeats. A list
/// with more values than a run has cases is refused before it is expanded.
std::vector<u64> parse_counts(std::string_view flag, std::string_view text, Bounds bounds);

/// A finite decimal number within the bounds.
double parse_decimal(std::string_view flag, std::string_view text, double least, double most);

/// The same, with an optional percent sign. Returns the fraction: 5 gives 0.05.
double parse_percent(std::string_view flag, std::string_view text, double most_percent);

}  // namespace gpubench
