#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/saved.hpp"
#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "core/host_names.hpp"
#include "core/limits.hpp"
#include "core/numbers.hpp"
#include "report/fleet_page.hpp"
#include "report/html/fleet_html.hpp"
#include "report/write_verdicts.hpp"

namespace gpubench::cli {
namespace {

FleetRules parse_rules(const Arguments& arguments) {
  FleetRules rules{.by_label = arguments.has("--by-label")};
  if (const auto text = arguments.last("--tolerance")) rules.tolerance = parse_percent("--tolerance", *text, 100'000);
  if (const auto text = arguments.last("--expect-gpus"))
    rules.expected_gpus = static_cast<u32>(parse_count("--expect-gpus", *text, {0, limits::device + 1}));
  if (const auto file = arguments.last("--expect-hosts"))
    rules.expected_hosts = parse_host_list(host::read_file(*file), *file);
  return rules;
}

/// A path that is not there is the user's slip. A file that cannot be read is a finding about the fleet.
ResultFiles fleet_paths(const Strings& operands, const FleetRules& rules) {
  for (const std::string& path : operands) {
    std::error_code error;
    if (path != "-" && !std::filesystem::exists(path, error) && !error)
      throw InputError(path + ": No such file or directory");
  }
  // Where hosts are expected, an empty folder means that every one of them failed.
  return result_files(operands, rules.expected_hosts.empty() ? EmptyFolder::is_refused : EmptyFolder::is_passed_over);
}

std::vector<FleetFile> load_fleet(const Strings& paths) {
  std::vector<FleetFile> files;
  for (const std::string& path : paths) {
    try {
      for (Report& report : load_reports(path)) files.push_back({path, std::move(report)});
    } catch (const InputError& error) {
      files.push_back({path, std::nullopt, error.what()});
    }
  }
  return files;
}

/// A script will act on these names, and they come from files that any node may have written.
void print_bad_hosts(const Fleet& fleet) {
  std::string names;
  for (const std::string& host : fleet.bad_hosts()) {
    if (is_plain_host_name(host)) {
      names += host + "\n";
    } else {
      print_error(formatted("the bad host '{}' is left out, as that is not a plain host name", host));
    }
  }
  print(names);
  for (const Fault& fault : fleet.faults) {
    if (!fault.host) print_error(fault.detail);
  }
}

void require_free_standard_output(const Arguments& arguments) {
  for (const std::string& format : names_of<Format>()) {
    if (std::ranges::count(arguments.all("--" + format), "-") == 0) continue;
    throw InputError(formatted("--bad-hosts and --{} both write to standard output; give --{} a file", format, format));
  }
}

int survey_fleet(const Arguments& arguments, Environment& /*environment*/) {
  const bool only_names = arguments.has("--bad-hosts");
  if (only_names) require_free_standard_output(arguments);
  const FleetRules rules = parse_rules(arguments);
  const Outputs outputs(arguments);
  const auto [paths, unread] = fleet_paths(arguments.operands, rules);
  outputs.protect(paths);
  outputs.protect(arguments.all("--expect-hosts"));
  outputs.protect_results();
  Fleet fleet = survey(load_fleet(paths), rules);
  if (unread) fleet.remarks.push_back(*unread);
  if (unread && (only_names || !outputs.shows_page())) print_notice(*unread);

  outputs.write({.page = [&](size_t width) { return only_names ? Document{} : fleet_page(fleet, width); },
                 .json = [&] { return fleet_json(fleet); },
                 .csv = [&] { return fleet_csv(fleet); },
                 .html = [&] { return html::fleet_html(fleet); },
                 .markdown = [&] { return fleet_page(fleet, SIZE_MAX); }});
  if (only_names) print_bad_hosts(fleet);
  if (fleet.faults.empty()) return exit_code::fine;
  if (!only_names && !outputs.shows_page()) print_error(fleet_outcome(fleet).text);
  return exit_code::bad_result;
}

}  // namespace

Command fleet_command() {
  return {.name = "fleet",
          .summary = "find the slow, wrong or missing GPUs among many machines",
          .operands = "PATH...",
          .least_operands = 1,
          .most_operands = SIZE_MAX,
          .groups = {{"Checks",
                      {{"--tolerance", "PCT", "how much slower than its peers a device may be (default 5)"},
                       {"--expect-hosts", "FILE", "fail for each host in this list, one a line, that has no results"},
                       {"--expect-gpus", "N", "fail for each host on which fewer GPUs were measured"},
                       {"--by-label", "", "name each machine by its file's label, not its host name"},
                       {"--bad-hosts", "", "print only the bad hosts' names, one a line, for a drain script"}}},
                     output_flags()},
          .examples = {{"fleet nodes", "every file in a folder, each device against those of its model"},
                       {"fleet nodes --expect-hosts hosts.txt --expect-gpus 8 --bad-hosts", "the nodes to drain"}},
          .run = survey_fleet};
}

}  // namespace gpubench::cli
