#include "report/json_limits.hpp"

#include <array>

#include "core/formatted.hpp"
#include "core/limits.hpp"
#include "core/units.hpp"

namespace gpubench {
namespace {

constexpr auto is_structure = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c : std::string_view("\"[]{},")) table.at(c) = true;
  return table;
}();

/// Where the string that opens at this position closes, or the text ends.
size_t closing_quote(std::string_view json, size_t opening) {
  size_t at = opening + 1;
  while (at < json.size() && json[at] != '"') at += json[at] == '\\' ? 2 : 1;
  return at;
}

}  // namespace

std::optional<std::string> limit_passed_by(std::string_view json) {
  if (json.size() > limits::file_bytes) return "larger than the limit of " + bytes_text(limits::file_bytes);
  int depth = 0;
  u64 values = 0;
  std::string_view last_string;
  int results_depth = 0;  // inside a report's "results" array, the depth of its items
  u64 cases = 0;
  for (size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (!is_structure[static_cast<unsigned char>(c)]) continue;
    if (c == '"') {
      const size_t end = closing_quote(json, at);
      last_string = json.substr(at + 1, end - at - 1);
      at = end;
    } else if (c == '[' || c == '{') {
      if (++depth > limits::nesting) return formatted("nested more deeply than the limit of {}", limits::nesting);
      ++values;
      if (c == '[' && results_depth == 0 && last_string == "results") {
        results_depth = depth;
        cases = 1;
      }
    } else if (c == ']' || c == '}') {
      if (depth-- == results_depth) results_depth = 0;
    } else if (c == ',') {
      if (++values > limits::file_values)
        return formatted("past the limit of {} JSON values", count_text(limits::file_values));
      if (results_depth > 0 && depth == results_depth && ++cases > limits::cases)
        return formatted("past the limit of {} cases", count_text(limits::cases));
    }
  }
  return std::nullopt;
}

}  // namespace gpubench
