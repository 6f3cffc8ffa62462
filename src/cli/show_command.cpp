#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/saved.hpp"
#include "core/errors.hpp"
#include "core/identity.hpp"

namespace gpubench::cli {
namespace {

int show(const Arguments& arguments, Environment& /*environment*/) {
  const Outputs outputs(arguments);
  const auto [files, unread] = result_files(arguments.operands);
  outputs.protect(files);
  std::vector<Report> reports;
  for (const std::string& file : files) std::ranges::move(load_reports(file), std::back_inserter(reports));
  outputs.protect_results([&](const std::string& path) {
    try {
      const std::vector<Report> saved = load_reports(path);
      return std::ranges::find_first_of(saved, reports, is_same_run) != saved.end();
    } catch (const InputError&) {
      return false;
    }
  });
  if (unread) print_notice(*unread);
  outputs.write(report_renderers(reports));
  return exit_code::fine;
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .summary = "render saved results again, in any output format",
          .operands = "PATH...",
          .least_operands = 1,
          .most_operands = SIZE_MAX,
          .groups = {output_flags()},
          .examples = {{"show sum.json", "the table and footer of the run that saved it"},
                       {"show results/h100 --html h100.html", "every file in a folder, with charts"}},
          .run = show};
}

}  // namespace gpubench::cli
