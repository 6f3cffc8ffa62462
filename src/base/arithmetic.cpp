#include "base/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace gpubench {
namespace {

constexpr Wide huge = Wide{1} << 100;

Wide times(Wide a, Wide b) {
  Wide product = 0;
  return __builtin_mul_overflow(a, b, &product) ? huge : std::clamp(product, -huge, huge);
}

Wide power(Wide base, Wide exponent) {
  Wide product = 1;
  for (Wide i = 0; i < exponent && i < 128; ++i) product = times(product, base);
  return product;
}

using Value = std::optional<Wide>;

struct Operator {
  std::string_view symbol;
  int precedence;
  Value (*apply)(Wide, Wide);
};

constexpr int power_precedence = 4;
Value raised(Wide a, Wide b) { return b < 0 ? Value() : power(a, b); }

// A symbol stands before any that it begins with.
constexpr std::array operators{
    Operator{"^", power_precedence, raised},
    Operator{"**", power_precedence, raised},
    Operator{"*", 3, [](Wide a, Wide b) { return Value(times(a, b)); }},
    Operator{"/", 3, [](Wide a, Wide b) { return b == 0 ? Value() : a / b; }},
    Operator{"+", 2, [](Wide a, Wide b) { return Value(a + b); }},
    Operator{"-", 2, [](Wide a, Wide b) { return Value(a - b); }},
    Operator{"<<", 1, [](Wide a, Wide b) { return b < 0 ? Value() : times(a, power(2, b)); }},
};

/// Reads from left to right, by precedence climbing. Blanks may stand between the parts.
class Evaluator {
 public:
  explicit Evaluator(std::string_view text) : rest_(text) {}

  Value whole_text() {
    const Wide value = expression(0, 0);
    if (!valid_ || !trimmed(rest_).empty()) return std::nullopt;
    return overflowed_ ? huge : value;
  }

 private:
  bool at(std::string_view symbol) {
    rest_ = trimmed(rest_);
    return lower_case(rest_.substr(0, symbol.size())) == symbol;
  }

  bool take(std::string_view symbol) {
    const bool found = at(symbol);
    if (found) rest_.remove_prefix(symbol.size());
    return found;
  }

  Wide checked(Value value) {
    valid_ = valid_ && value;
    overflowed_ = overflowed_ || value >= huge || value <= -huge;
    return std::clamp(value.value_or(0), -huge, huge);
  }

  Wide expression(int least_precedence, int depth) {
    if (depth > limits::nesting) return checked(std::nullopt);
    const bool bracketed = take("(");
    Wide value = bracketed ? expression(0, depth + 1) : checked(literal());
    if (bracketed && !take(")")) valid_ = false;
    while (valid_) {
      const auto* next =
          std::ranges::find_if(operators, [&](const Operator& o) { return at(o.symbol); });
      if (next == operators.end() || next->precedence < least_precedence) break;
      take(next->symbol);
      const int tighter = std::min(next->precedence + 1, power_precedence);  // 2^3^2 is 2^9
      value = checked(next->apply(value, expression(tighter, depth + 1)));
    }
    return value;
  }

  /// Python's _ and C++'s ' may stand between two of them.
  Wide digits(size_t base = 10) {
    const auto digit_at = [&](size_t i) {
      return i < rest_.size()
                 ? std::string_view("0123456789abcdef").find(lower_case(rest_.substr(i, 1)))
                 : base;
    };
    rest_ = trimmed(rest_);
    Wide value = 0;
    for (length_ = 0; digit_at(0) < base; ++length_) {
      value = times(value, base) + digit_at(0);
      rest_.remove_prefix(rest_.find_first_of("_'") == 1 && digit_at(2) < base ? 2 : 1);
    }
    valid_ = valid_ && length_ > 0;
    return value;
  }

  Value literal() {
    const Value value = take("0x") ? digits(16) : take("0b") ? digits(2) : decimal();
    for (const std::string_view c_suffix : {"u", "l", "l", "u"}) take(c_suffix);
    return value;
  }

  /// Digits, and then perhaps a fraction, an exponent and a multiplier.
  Value decimal() {
    Wide value = digits();
    Wide divisor = 1;
    if (take(".")) {
      const Wide fraction = digits();
      if (length_ > 12) return std::nullopt;
      divisor = power(10, length_);
      value = times(value, divisor) + fraction;
    }
    if (take("e")) {
      take("+");
      value = times(value, power(10, digits()));
    }
    if (const int exponent = take("k") ? 1 : take("m") ? 2 : take("g") ? 3 : 0; exponent > 0)
      value = times(value, power(take("i") ? 1024 : 1000, exponent));
    if (value >= huge) return huge;
    return value % divisor == 0 ? Value(value / divisor) : std::nullopt;
  }

  std::string_view rest_;
  size_t length_ = 0;  // of the digits read last
  bool valid_ = true;
  bool overflowed_ = false;
};

}  // namespace

std::optional<Wide> evaluate(std::string_view text) { return Evaluator(text).whole_text(); }

}  // namespace gpubench
