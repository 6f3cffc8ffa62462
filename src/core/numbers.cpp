#include "core/numbers.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <optional>
#include <unordered_set>

#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace gpubench {
namespace {

// Arithmetic is 128 bits wide and saturates, so a number of any length compares truly with a bound.
__extension__ using Wide = unsigned __int128;
constexpr Wide saturated = Wide{1} << 120;

Wide times(Wide a, Wide b) { return b != 0 && a > saturated / b ? saturated : a * b; }

Wide power(Wide base, Wide exponent) {
  Wide product = 1;
  for (Wide i = 0; i < exponent && i < 128; ++i) product = times(product, base);
  return product;
}

/// Reads one number from left to right. Blanks may stand between its parts.
class NumberReader {
 public:
  explicit NumberReader(std::string_view text) : text_(lower_case(text)), rest_(text_) {}

  /// Nothing, unless the whole text is one whole number that is not negative.
  std::optional<Wide> read() {
    const Wide whole = digits();
    Wide value = take("^") ? power(whole, digits()) : scaled(whole);
    if (take("+")) {
      value += digits();
    } else if (take("-")) {
      const Wide less = digits();
      valid_ = valid_ && less <= value && less < saturated;
      value -= less;
    }
    return valid_ && trimmed(rest_).empty() ? std::optional(value) : std::nullopt;
  }

 private:
  bool take(std::string_view symbol) {
    rest_ = trimmed(rest_);
    const bool found = rest_.starts_with(symbol);
    if (found) rest_.remove_prefix(symbol.size());
    return found;
  }

  Wide digits() {
    rest_ = trimmed(rest_);
    Wide value = 0;
    for (length_ = 0; !rest_.empty() && std::isdigit(static_cast<unsigned char>(rest_[0])) != 0; ++length_) {
      value = times(value, 10) + static_cast<unsigned>(rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    valid_ = valid_ && length_ > 0;
    return value;
  }

  /// What may follow the first digits: a fraction, an exponent and a suffix.
  Wide scaled(Wide value) {
    Wide divisor = 1;
    if (take(".")) {
      const Wide fraction = digits();
      valid_ = valid_ && length_ <= 12;
      divisor = power(10, length_);
      value = times(value, divisor) + fraction;
    }
    if (take("e")) {
      take("+");
      value = times(value, power(10, digits()));
    }
    value = times(value, suffix());
    if (value >= saturated) return saturated;
    valid_ = valid_ && value % divisor == 0;
    return value / divisor;
  }

  Wide suffix() {
    Wide exponent = 1;
    for (const std::string_view letter : {"k", "m", "g"}) {
      if (take(letter)) return power(take("i") ? 1024 : 1000, exponent);
      ++exponent;
    }
    return 1;
  }

  std::string text_;
  std::string_view rest_;
  size_t length_ = 0;  // of the digits read last
  bool valid_ = true;
};

struct Range {
  u64 first;
  u64 last;
  u64 step = 1;
  bool multiplies = false;

  [[nodiscard]] Wide next(Wide value) const { return multiplies ? value * step : value + step; }

  [[nodiscard]] Wide length() const {
    if (!multiplies) return Wide{(last - first) / step} + 1;
    Wide count = 0;
    for (Wide value = first; value <= last; value = next(value)) ++count;
    return count;
  }
};

Range parse_range(std::string_view flag, const std::string& text, Bounds bounds) {
  const auto refuse = [&](std::string_view why) { return InputError(formatted("{} '{}': {}", flag, text, why)); };
  const Strings parts = split(lower_case(text), ':');
  if (parts.size() > 3) throw refuse("a range is FIRST:LAST:STEP or FIRST:LAST:xFACTOR");
  const u64 first = parse_count(flag, parts[0], bounds);
  Range range{.first = first, .last = parts.size() > 1 ? parse_count(flag, parts[1], bounds) : first};
  if (range.last < range.first) throw refuse("the range is reversed; put the smaller number first");
  if (parts.size() < 3) return range;

  range.multiplies = parts[2].starts_with('x');
  const auto step = NumberReader(parts[2].substr(range.multiplies ? 1 : 0)).read();
  if (!step || *step < (range.multiplies ? 2U : 1U) || *step > UINT64_MAX) {
    throw refuse("the step is a whole number from 1 up, or a factor from x2 up");
  }
  if (range.multiplies && range.first == 0) throw refuse("a range that multiplies cannot start at 0");
  range.step = static_cast<u64>(*step);
  return range;
}

bool has_leading_zero(std::string_view item) {
  return item.size() > 1 && item[0] == '0' && std::isdigit(static_cast<unsigned char>(item[1])) != 0;
}

}  // namespace

u64 parse_count(std::string_view flag, std::string_view text, Bounds bounds) {
  const std::string wanted = formatted("a whole number from {} to {}", size_text(bounds.least),
                                       bounds.most <= 65536 ? std::to_string(bounds.most) : size_text(bounds.most));
  const auto value = NumberReader(text).read();
  if (!value) {
    const bool large = bounds.most > 1'000'000;
    throw InputError(formatted("{} '{}': expected {}{}", flag, text, wanted,
                               large ? ", written like 1000000, 1e6, 1M, 1Mi or 2^20" : ""));
  }
  if (*value < bounds.least || *value > bounds.most) {
    throw InputError(formatted("{} '{}' is out of range: expected {}", flag, text, wanted));
  }
  return static_cast<u64>(*value);
}

std::vector<u64> parse_counts(std::string_view flag, std::string_view text, Bounds bounds) {
  std::vector<Range> ranges;
  Wide length = 0;
  for (const std::string& item : split(text, ',')) {
    if (has_leading_zero(item)) {
      throw InputError(formatted(
          "{} '{}': '{}' has a leading zero. Commas make lists; write one number without them, like 1000 or 1e6", flag,
          text, item));
    }
    length += ranges.emplace_back(parse_range(flag, item, bounds)).length();
  }
  if (length > limits::cases) {
    throw InputError(formatted("{} '{}' has {} values; the limit is {} cases in a run", flag, text,
                               rounded_text(static_cast<double>(length)), count_text(limits::cases)));
  }
  std::vector<u64> values;
  std::unordered_set<u64> seen;
  for (const Range& range : ranges) {
    for (Wide value = range.first; value <= range.last; value = range.next(value)) {
      if (seen.insert(static_cast<u64>(value)).second) values.push_back(static_cast<u64>(value));
    }
  }
  return values;
}

double parse_decimal(std::string_view flag, std::string_view text, double least, double most) {
  const std::string number(trimmed(text));
  const char* last = number.data() + number.size();
  double value = 0;
  const auto [end, error] = std::from_chars(number.data(), last, value);
  const bool within = value >= least && value <= most;  // false for NaN
  if (error != std::errc{} || end != last || !within) {
    throw InputError(formatted("{} '{}': expected a number from {} to {}", flag, text, least, most));
  }
  return value;
}

double parse_percent(std::string_view flag, std::string_view text, double most_percent) {
  text = trimmed(text);
  if (text.ends_with('%')) text.remove_suffix(1);
  return parse_decimal(flag, text, 0, most_percent) / 100;
}

}  // namespace gpubench
