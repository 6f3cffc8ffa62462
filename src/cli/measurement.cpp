#include "cli/measurement.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/dry_run.hpp"
#include "cli/measure_flags.hpp"
#include "cli/monitor.hpp"
#include "cli/outputs.hpp"
#include "cli/resume.hpp"
#include "cli/saved.hpp"
#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "core/limits.hpp"
#include "core/numbers.hpp"
#include "host/facts.hpp"
#include "host/process.hpp"
#include "host/signals.hpp"
#include "report/results_page.hpp"
#include "report/write_json.hpp"

namespace gpubench::cli {
namespace {

/// One process's part in a measurement. With --runs, each is a resume of the one before it.
struct Turn {
  u64 run = 1;
  const host::Destination* journal = nullptr;
};

struct Outcome {
  Report report;
  int code;
};

int exit_code_of(const Report& report) {
  const auto any = [&](Status status) { return std::ranges::count(report.results, status, &Result::status) > 0; };
  if (any(Status::failed)) return exit_code::failure;
  if (any(Status::wrong)) return exit_code::bad_result;
  if (std::ranges::any_of(report.results, &Result::timed)) return exit_code::fine;
  print_error("no case could run" + (report.results.empty() ? "" : ": " + report.results[0].reason.value_or("")));
  return exit_code::failure;
}

/// Why one of the GPUs that were asked for cannot be used, if any cannot.
std::optional<std::string> missing_gpu(const Measurement& measurement, Hardware& hardware) {
  if (!measurement.demands_gpu) return std::nullopt;
  std::set<u32> devices;
  for (const Task& task : measurement.plan) {
    if (task.device) devices.insert(*task.device);
  }
  try {
    for (const u32 device : devices.empty() ? std::set<u32>{0} : devices) hardware.open(device);
  } catch (const CaseSkipped& skip) {
    return skip.what();
  }
  return std::nullopt;
}

/// The command as the user typed it, without what --runs put after its name.
Strings typed_command(const Arguments& arguments) {
  Strings words = arguments.words;
  if (arguments.has("--run-number") && words.size() >= 5) words.erase(words.begin() + 1, words.begin() + 5);
  return words;
}

Report starting_report(const Arguments& arguments, const Measurement& measurement, Hardware& hardware, Turn turn) {
  Report report{.label = arguments.last("--label").value_or(host::host_name()),
                .started = host::timestamp(),
                .command = typed_command(arguments),
                .tool = hardware.tool(),
                .machine = hardware.machine(),
                .settings = measurement.settings};
  if (turn.journal == nullptr || (turn.run == 1 && !arguments.has("--resume"))) return report;
  Report earlier = resumed(turn.journal->path(), report, measurement.plan);
  if (arguments.has("--label")) earlier.label = report.label;
  return earlier;
}

Outcome measure_here(const Arguments& arguments, const Measurement& measurement, Hardware& hardware, Turn turn) {
  sample_allowance(measurement.plan, measurement.settings);  // refuses too many samples before anything starts
  Outcome outcome{starting_report(arguments, measurement, hardware, turn), exit_code::failure};
  const auto missing = missing_gpu(measurement, hardware);
  if (turn.run == 1) {
    if (!arguments.has("--quiet")) std::ranges::for_each(measurement.notices, print_notice);
    if (missing) print_error("a GPU was asked for, but " + *missing);
  }
  try {
    Monitor monitor(outcome.report, turn.journal, turn.run, arguments);
    measure(measurement.plan, turn.run, measurement.catalog, hardware, outcome.report, monitor);
  } catch (const Interrupted& interruption) {
    outcome.code = exit_code::signal_base + interruption.signal;
    return outcome;
  } catch (const std::bad_alloc&) {
    report_out_of_memory();
    return outcome;
  } catch (const std::exception& error) {  // whatever it was, the finished cases are still worth saving
    print_error(formatted("stopped: {}", error.what()));
    return outcome;
  }
  const bool runs_remain = turn.run < measurement.settings.runs && outcome.report.has_findings();
  outcome.code = runs_remain ? exit_code::fine : missing ? exit_code::failure : exit_code_of(outcome.report);
  return outcome;
}

int deliver(const Outcome& outcome, Outputs outputs) {
  if (!outputs.shows_page()) {
    for (const Text& line : failure_lines(outcome.report)) print_error(line.text);
  }
  if (!outcome.report.has_findings() && outputs.drop_files(Outputs::Files::existing)) {
    print_error("nothing was measured, so the output files that were there are left as they were");
  }
  outputs.write(report_renderers({&outcome.report, 1}));
  return host::pending_signal() != 0 ? exit_code::signal_base + host::pending_signal() : outcome.code;
}

int measure_as_child(const Arguments& arguments, const Measurement& measurement, Hardware& hardware) {
  const host::Destination journal("--journal", arguments.last("--journal").value_or(""));
  const Turn turn{parse_count("--run-number", arguments.last("--run-number").value_or(""), {1, limits::runs}),
                  &journal};
  const Outcome outcome = measure_here(arguments, measurement, hardware, turn);
  if (outcome.report.has_findings() || !std::filesystem::exists(journal.path()))
    journal.write(reports_json({&outcome.report, 1}));
  return outcome.code;
}

/// This process stays off the GPU, where its context would count as another process's.
int measure_in_children(const Arguments& arguments, u64 runs, const Outputs& outputs) {
  std::optional<host::TemporaryFolder> folder;
  const std::string journal =
      outputs.journal() != nullptr ? outputs.journal()->path() : folder.emplace().path_of("runs.json");
  std::error_code missing;
  const auto written_before = std::filesystem::last_write_time(journal, missing);
  int code = exit_code::fine;
  for (u64 run = 1; run <= runs && code == exit_code::fine && host::pending_signal() == 0; ++run) {
    Strings command{"/proc/self/exe", arguments.command(), "--run-number", std::to_string(run), "--journal", journal};
    command.insert(command.end(), arguments.words.begin() + 1, arguments.words.end());
    code = host::run_program(command).value_or(exit_code::failure);
  }
  if (code > exit_code::signal_base && host::pending_signal() == 0) {
    print_error(formatted("one of the runs was ended by signal {}", code - exit_code::signal_base));
    code = exit_code::failure;
  }
  if (std::filesystem::last_write_time(journal, missing) == written_before) return code;
  return deliver({load_reports(journal).front(), code}, outputs);
}

}  // namespace

int run_measurement(const Arguments& arguments, Hardware& hardware, const PlanMeasurement& plan) {
  const Settings settings = parse_settings(arguments);
  if (const auto text = arguments.last("--timeout")) hardware.set_timeout(parse_seconds("--timeout", *text, 0.001));
  if (arguments.has("--run-number")) {
    // The terminal and the parent may both pass on one Ctrl-C. A second one ends the parent, and so this.
    host::end_with_parent();
    host::catch_signals(host::SecondSignal::is_ignored);
    return measure_as_child(arguments, plan(settings), hardware);
  }

  Outputs outputs(arguments);
  outputs.protect(arguments.operands);
  outputs.protect_results([](const std::string& /*path*/) { return true; });
  if (arguments.has("--resume") && outputs.journal() == nullptr) {
    throw InputError("--resume needs --json FILE, the file to go on with");
  }
  const auto planned = [&] {
    Measurement measurement = plan(settings);
    outputs.protect(measurement.inputs);
    return measurement;
  };
  if (arguments.has("--dry-run")) return dry_run(planned(), outputs);
  host::catch_signals(host::SecondSignal::ends_process);
  if (settings.runs > 1) return measure_in_children(arguments, settings.runs, outputs);
  return deliver(measure_here(arguments, planned(), hardware, {.journal = outputs.journal()}), outputs);
}

}  // namespace gpubench::cli
