#include "formats/json_limits.hpp"

#include <array>
#include <unordered_set>

#include "base/formatted.hpp"
#include "base/limits.hpp"
#include "base/units.hpp"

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
  if (json.size() > limits::file_bytes)
    return "larger than the limit of " + bytes_text(limits::file_bytes);
  int depth = 0;
  u64 values = 0;
  std::string_view last_string;
  int list_depth = 0;  // of the array of cases that is open: our "results", or nvbench's "states"
  u64 cases = 0;
  std::unordered_set<std::string_view> run_names;  // Google Benchmark has several rows for a case
  for (size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (!is_structure[static_cast<unsigned char>(c)]) continue;
    if (c == '"') {
      const size_t end = closing_quote(json, at);
      const std::string_view string = json.substr(at + 1, end - at - 1);
      if (last_string == "run_name") run_names.insert(string);
      last_string = string;
      at = end;
    } else if (c == '[' || c == '{') {
      if (++depth > limits::nesting)
        return formatted("nested more deeply than the limit of {}", limits::nesting);
      ++values;
      if (list_depth > 0 && depth == list_depth + 1) ++cases;
      if (c == '[' && list_depth == 0 && (last_string == "results" || last_string == "states")) {
        list_depth = depth;
        if (last_string == "results") cases = 0;  // the limit is each report's
      }
    } else if (c == ']' || c == '}') {
      if (depth-- == list_depth) list_depth = 0;
    } else if (c == ',') {
      if (++values > limits::file_values)
        return formatted("past the limit of {} JSON values", count_text(limits::file_values));
    }
    if (cases > limits::cases || run_names.size() > limits::cases)
      return formatted("past the limit of {} cases", count_text(limits::cases));
  }
  return std::nullopt;
}

std::string without_non_numbers(std::string json) {
  std::string mended;
  size_t copied = 0;
  for (size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '"') at = closing_quote(json, at);
    if (at >= json.size() || json[at] != ':') continue;
    const size_t value = std::min(json.find_first_not_of(" \t\r\n+-", at + 1), json.size());
    for (const std::string_view word : {"NaN", "nan", "Infinity", "inf"}) {
      if (!std::string_view(json).substr(value).starts_with(word)) continue;
      mended.append(json, copied, at - copied).append(":null");
      copied = value + word.size();
    }
  }
  return copied == 0 ? std::move(json) : mended.append(json, copied);
}

}  // namespace gpubench
