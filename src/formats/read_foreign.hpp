// Other tools' results as ordinary reports. A file is one run; its cases have no size, and their
// axes are params.
#pragma once

#include <map>
#include <vector>

#include "formats/json_node.hpp"
#include "model/report.hpp"

namespace gpubench {

/// The reports in a file of gpubench, nvbench or Google Benchmark.
std::vector<Report> read_any_reports(std::string text, const std::string& file);

Report read_nvbench(const JsonNode& root);
Report read_google_benchmark(const JsonNode& root);

/// Gathers a foreign file's rows. Those of one case are samples of one run, since they shared a
/// process.
class ForeignResults {
 public:
  /// Nothing keeps two benchmarks from having one name. The second and later are numbered, or they
  /// would pass for repetitions of the first. The rows of one benchmark share their `identity`.
  Task distinct(Task task, const std::string& identity);

  void add_sample(const JsonNode& row, const Task& task, double seconds,
                  std::optional<u64> bytes = {});

  /// A failure spoils the case's other rows. A skipped row does not.
  void add_untimed(const JsonNode& row, const Task& task, Status status, const std::string& reason);

  [[nodiscard]] bool has(const Task& task) const { return places_.contains(task); }
  [[nodiscard]] const std::vector<Result>& results() const { return results_; }

 private:
  Result& result_of(const JsonNode& row, const Task& task);

  std::map<Task, size_t> places_;
  std::map<Task, std::map<std::string, size_t>> numbers_;
  std::vector<Result> results_;
};

/// A member's text, where it has one.
std::optional<std::string> text_in(const JsonNode& object, std::string_view name);

/// Whether a member is there and true.
bool is_set_in(const JsonNode& object, std::string_view name);

/// The items of a member that is an array, null or missing.
std::vector<JsonNode> items_in(const JsonNode& object, std::string_view name);

}  // namespace gpubench
