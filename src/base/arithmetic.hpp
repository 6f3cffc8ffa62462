// Whole numbers as people write them in C, Python and the shell: 1e6, 4Ki, 1_000_000, 0x400, 2^20,
// 2**20, 1<<20, 3*(2^10+1). `^` is a power, and the other operators are C's.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "base/integers.hpp"
#include "base/text.hpp"

namespace gpubench {

/// Wide enough that a number of any length compares truly with a 64-bit bound.
__extension__ using Wide = __int128;

/// Arithmetic and logic on names, parsed once so that it can be worked out a million times.
struct Expression {
  Strings names;  ///< in the order of their first use; they may hold dots, as block.x does
  /// Takes a value for each name. Nothing for a division by zero or a negative power. A number too
  /// large to work out is at least 2^100.
  std::function<std::optional<Wide>(std::span<const Wide>)> value;
};

/// Nothing, unless the whole text is one expression.
std::optional<Expression> parse_expression(std::string_view text);

using NamedNumbers = std::map<std::string, u64>;

/// Nothing, unless the text is arithmetic, with no logic, on numbers and these names.
std::optional<Wide> evaluate(std::string_view text, const NamedNumbers& known = {});

}  // namespace gpubench
