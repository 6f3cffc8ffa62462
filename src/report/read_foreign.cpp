#include "report/read_foreign.hpp"

#include "core/formatted.hpp"
#include "core/limits.hpp"
#include "core/units.hpp"
#include "report/read_report.hpp"

namespace gpubench {
namespace {

/// Google Benchmark writes these words, which are not JSON, for figures such as the spread of a counter that is 0.
std::string without_non_numbers(std::string text) {
  for (const std::string_view word : {"NaN", "Infinity"}) {
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
      const std::string_view before(text.data(), at);
      const size_t colon = before.ends_with("\": ") ? at - 2 : before.ends_with("\": -") ? at - 3 : 0;
      if (colon < 2 || text[colon - 2] == '\\') continue;
      const size_t length = at + word.size() - colon;
      text.replace(colon, length, formatted("{:<{}}", ":null", length));  // of one length, so nothing has to move
    }
  }
  return text;
}

}  // namespace

std::vector<Report> read_any_reports(std::string text, const std::string& file) {
  if (text.find("\"cpu_time\"") != std::string::npos) text = without_non_numbers(std::move(text));
  const JsonNode root = JsonNode::parse(text, file);
  if (!root.is_object() || root.find("format")) return read_reports(root);
  if (root.find("context") && root.find("benchmarks")) return {read_google_benchmark(root)};
  if (root.find("benchmarks") && (root.find("devices") || root.find("meta"))) return {read_nvbench(root)};
  root.refuse(R"(has no "format": "gpubench", and is not a results file of nvbench or Google Benchmark either)");
}

void ForeignResults::add_sample(const JsonNode& row, const Task& task, double seconds, std::optional<u64> bytes) {
  Result& result = result_of(row, task);
  if (result.status == Status::failed) return;
  result.status = Status::unchecked;
  result.reason.reset();
  result.bytes = bytes;
  result.runs.resize(1);
  result.runs[0].samples_s.push_back(seconds);
}

void ForeignResults::add_untimed(const JsonNode& row, const Task& task, Status status, const std::string& reason) {
  Result& result = result_of(row, task);
  if (status == Status::failed || result.status == Status::skipped) result.reject(status, reason);
}

Result& ForeignResults::result_of(const JsonNode& row, const Task& task) {
  const auto [place, is_new] = places_.try_emplace(task, results_.size());
  if (places_.size() > limits::cases) row.refuse(formatted("is past the limit of {} cases", count_text(limits::cases)));
  return is_new ? results_.emplace_back(Result{task}) : results_[place->second];
}

std::optional<std::string> text_in(const JsonNode& object, std::string_view name) {
  const auto member = object.find(name);
  return member ? std::optional(member->scalar_text()) : std::nullopt;
}

bool is_set_in(const JsonNode& object, std::string_view name) {
  const auto member = object.find(name);
  return member && member->boolean();
}

std::vector<JsonNode> items_in(const JsonNode& object, std::string_view name) {
  const auto member = object.find(name);
  return member ? member->items() : std::vector<JsonNode>{};
}

}  // namespace gpubench
