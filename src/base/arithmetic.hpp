// Whole numbers as people write them in C, Python and the shell: 1e6, 4Ki, 1_000_000, 0x400, 2^20,
// 2**20, 1<<20, 3*(2^10+1). `^` is a power, and the other operators have C's precedence.
#pragma once

#include <optional>
#include <string_view>

namespace gpubench {

/// Wide enough that a number of any length compares truly with a 64-bit bound.
__extension__ using Wide = __int128;

/// Nothing, unless the whole text is such a number. One too large to work out is at least 2^100.
std::optional<Wide> evaluate(std::string_view text);

}  // namespace gpubench
