#include "formats/read_report.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <set>
#include <utility>

#include "base/formatted.hpp"
#include "formats/fields.hpp"

namespace gpubench {
namespace {

struct Reader {
  const JsonNode& object;

  template <class T>
  void operator()(const char* name, T& member) const {
    if (const auto node = object.find(name)) read(*node, member);
  }

  template <class T>
  void operator()(const char* name, T& member, Required /*unused*/) const {
    read(object.at(name), member);
  }

  template <class T>
  static void read(const JsonNode& node, T& value) {
    if constexpr (std::is_enum_v<T>) {
      const auto known = named<T>(node.string());
      if (!known) node.expected(listed(names_of<T>(), "or"));
      value = *known;
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(node.count(std::numeric_limits<T>::max()));
    } else if constexpr (requires { value.has_value(); }) {
      read(node, value.emplace());
    } else if constexpr (requires { value.emplace_back(); }) {
      for (size_t i = 0; i < node.length(); ++i) read(node.item(i), value.emplace_back());
    } else {
      const Reader reader{node};
      list_fields(value, reader);
    }
  }

  static void read(const JsonNode& node, bool& value) { value = node.boolean(); }
  static void read(const JsonNode& node, double& value) { value = node.number(); }
  static void read(const JsonNode& node, std::string& value) { value = node.string(); }
  static void read(const JsonNode& node, std::vector<double>& samples) { samples = node.times(); }

  static void read(const JsonNode& node, Params& params) {
    for (const auto& [name, value] : node.members()) params[name] = value.scalar_text();
  }

  static void read(const JsonNode& node, Sizes& sizes) {
    for (const auto& [name, value] : node.members()) sizes[name] = value.count();
  }

  static void read(const JsonNode& node, Dim3& shape) {
    for (size_t i = 0; i < shape.size(); ++i) read(node.item(i), shape.at(i));
  }

  static void read(const JsonNode& node, std::set<Note>& notes) {
    for (const JsonNode& item : node.items()) {
      if (const auto note = named<Note>(item.string()))
        notes.insert(*note);  // a later release may know more
    }
  }
};

void require_our_format(const JsonNode& root) {
  const auto format = root.is_object() ? root.find("format") : std::nullopt;
  if (!format) {
    const bool is_foreign = root.is_object() && root.find("benchmarks");
    root.refuse(formatted(
        R"(has no "format": "gpubench", so it is not a gpubench results file{})",
        is_foreign ? ". `gpubench compare` reads those of nvbench and Google Benchmark" : ""));
  }
  if (format->string() != report_format) format->expected(R"("gpubench", a results file)");
  const JsonNode version = root.at("version");
  if (version.count() > report_version) {
    version.refuse(formatted("is {}, and this gpubench reads up to version {}; upgrade it",
                             version.count(), report_version));
  }
  if (version.count() == 0) version.expected("1 or more");
}

/// Works out what a file leaves unsaid. Only here is a result known by the name of its kernel.
void interpret(Result& result, const Settings& settings) {
  Job& job = result.asked.job;
  Implementation& implementation = result.asked.implementation;
  if (implementation.variant == "exec" && result.launches) {
    result.subject = subject_in_program(result.asked);
    return;
  }
  const bool by_itself = implementation.variant == Implementation{}.name();
  const bool built_in = !by_itself && !settings.source;
  result.subject = {.family = by_itself ? "" : job.kernel,
                    .lists_resources = by_itself,
                    .can_time_copies = built_in};
  if (built_in && job.kernel == "pi") {
    result.subject.unit = "step";
    result.subject.estimates = {"π", std::numbers::pi};
  }
  if (!built_in) implementation.macros = std::exchange(job.params, {});
  if (by_itself) implementation.variant.clear();
  for (const char* name : {"args", "shared"})
    implementation.arguments.insert(implementation.macros.extract(name));
  // The first files have only the traffic, in which square-sum's one array appears twice.
  if (!result.working_set_bytes && result.bytes)
    result.working_set_bytes = *result.bytes / (built_in && job.kernel == "square-sum" ? 2 : 1);
}

Result read_result(const JsonNode& node, const Settings& settings) {
  if (node.at("size").number() < 1) node.at("size").expected("a whole number from 1 up");
  Result result;
  Reader::read(node, result);
  interpret(result, settings);
  if (result.on_gpu() && !node.find("timer")) {
    result.asked.timing.timer = Timer::events;
    result.resolution_s = result.resolution_s.value_or(event_wander_s);
  }
  if (result.status != Status::ok && result.status != Status::unchecked) {
    result.runs.clear();  // whatever the file says, such a result has no time
    result.finalist_samples_s.clear();
  } else if (result.runs.empty() || std::ranges::any_of(result.runs, [](const Run& run) {
               return run.samples_s.empty();
             })) {
    node.at("runs").refuse(
        formatted("lacks samples, though the status is {}", name_of(result.status)));
  }
  return result;
}

}  // namespace

Report read_report(const JsonNode& root) {
  require_our_format(root);
  Report report;
  Reader::read(root, report);
  if (report.label.empty()) report.label = report.machine.host;

  std::set<Task> seen;
  for (const JsonNode& node : root.at("results").items()) {
    const Result& result = report.results.emplace_back(read_result(node, report.settings));
    if (!seen.insert(result).second)
      node.refuse(formatted("repeats the case {} on the same device", describe(result.asked)));
  }
  return report;
}

std::vector<Report> read_reports(const JsonNode& root, Report (*read)(const JsonNode&)) {
  if (!root.is_array() || root.length() == 0) return {read(root)};
  std::vector<Report> reports;
  for (size_t i = 0; i < root.length(); ++i) reports.push_back(read(root.item(i)));
  return reports;
}

}  // namespace gpubench
