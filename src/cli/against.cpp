// The rest of `run NEW --against OLD`: from a plan to compare's outputs and the exit code.
#include "measure/against.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/formatted.hpp"
#include "cli/console.hpp"
#include "cli/measurement.hpp"
#include "cli/monitor.hpp"
#include "render/results_page.hpp"

namespace gpubench::cli {

void require_fit_for_against(const MeasureOptions& options) {
  const Settings& settings = options.settings;
  if (!options.against && options.verdicts.chosen_threshold)
    throw InputError("--threshold and --fail-slower need --against OLD, the file to compare with");
  if (options.against && (settings.runs > 1 || options.resume || settings.profile ||
                          settings.energy || options.axes.budget)) {
    throw InputError(
        "--against times both versions in turn, in one process; leave out --runs, --resume, "
        "--profile, --energy and --budget");
  }
}

int run_against(const Measurement& measurement, const MeasureOptions& options, Hardware& hardware,
                Report fresh, Outputs outputs) {
  Report old = fresh;
  old.label.clear();  // so that the sides go by their paths
  fresh.label.clear();
  old.settings.source = options.against;  // its hashes stay the same, and off the page
  if (!options.outputs.quiet) std::ranges::for_each(options.notices, print_notice);

  const std::optional<int> stopped = code_if_stopped([&] {
    Monitor monitor(fresh, nullptr, 1, options);
    measure_against(measurement.plan, options.verdicts.threshold(), measurement.catalog, hardware,
                    old, fresh, monitor);
  });
  if (fresh.results.empty()) return stopped.value_or(exit_code::failure);
  int code = stopped ? *stopped : exit_code_of(fresh);
  if (!old.has_findings() && !fresh.has_findings()) outputs.drop_files(Outputs::Files::existing);
  if (!outputs.shows_page()) {
    for (const Text& line : failure_lines(fresh)) print_error(line.text);
  }

  for (const Result& result : fresh.results) {
    if (result.status == Status::unchecked && !options.outputs.quiet)
      print_notice(
          formatted("{} is unchecked: {}", describe(result.asked), result.reason.value_or("")));
  }

  const std::string new_path = fresh.settings.source.value_or("");
  const Comparison comparison =
      compare({{*options.against, {std::move(old)}}, {new_path, {std::move(fresh)}}},
              options.verdicts.threshold());
  if (deliver_comparison(comparison, options.verdicts, outputs) && code == exit_code::fine)
    code = exit_code::bad_result;
  if (code == exit_code::fine && comparison.contrasts[0].matches.empty()) {
    throw InputError(
        formatted("no case has a time in both {} and {}; run each by itself to see why",
                  *options.against, new_path));
  }
  return code;
}

}  // namespace gpubench::cli
