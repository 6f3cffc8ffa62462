#include <algorithm>
#include <set>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/saved.hpp"
#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "core/numbers.hpp"
#include "report/compare_page.hpp"
#include "report/html/compare_html.hpp"
#include "report/read_foreign.hpp"
#include "report/write_verdicts.hpp"

namespace gpubench::cli {
namespace {

double parse_threshold(const Arguments& arguments) {
  constexpr double most_percent = 100'000;
  std::set<double> given;
  for (const char* flag : {"--threshold", "--fail-slower"}) {
    if (const auto text = arguments.last(flag)) given.insert(parse_percent(flag, *text, most_percent));
  }
  if (given.size() > 1) throw InputError("--fail-slower sets the threshold too; leave out --threshold");
  return given.empty() ? Comparison{}.threshold : *given.begin();
}

Side load_side(const std::string& path, const Outputs& outputs) {
  const auto [files, unread] = result_files({path});
  outputs.protect(files);
  Side side{.path = path, .unread = unread};
  for (const std::string& file : files) {
    for (Report& report : read_any_reports(host::read_file(file), file)) {
      side.reports.push_back(std::move(report));
      side.files.push_back(file);
    }
  }
  if (unread && !outputs.shows_page()) print_notice(*unread);
  return side;
}

/// The names, in lower case, by which a filter may choose a result.
using NamesOf = Strings (*)(const Result&);

Strings kernel_words(const Result& result) { return {lower_case(result.asked.kernel)}; }
Strings variant_words(const Result& result) {
  return {lower_case(result.asked.variant), result.on_gpu() ? "gpu" : "cpu", "all"};
}

std::set<std::string> chosen_names(const std::string& flag, const Strings& uses, const std::set<std::string>& known) {
  std::set<std::string> chosen;
  for (const std::string& use : uses) {
    // The name of a template's benchmark may hold commas of its own.
    const std::string whole = lower_case(trimmed(use));
    for (const std::string& name : known.contains(whole) ? Strings{whole} : split(whole, ',')) {
      const Strings names(known.begin(), known.end());
      Strings fits;
      std::ranges::copy_if(names, std::back_inserter(fits), [&](const std::string& full) {
        return known.contains(name) ? full == name : abbreviates(name, full);
      });
      if (fits.size() > 1) throw InputError(formatted("{} '{}' fits {}; name one in full", flag, name, some_of(fits)));
      chosen.insert(fits.begin(), fits.end());
      if (!fits.empty()) continue;
      const bool few = !names.empty() && names.size() <= 20;
      throw InputError(formatted("{} '{}' matches no case{}{}", flag, name,
                                 few ? "; expected " + listed(names, "or") : "", suggestion(name, names)));
    }
  }
  return chosen;
}

void keep_chosen(std::vector<Side>& sides, const Arguments& arguments, const std::string& flag, NamesOf names_of) {
  if (!arguments.has(flag)) return;
  std::vector<Report*> reports;
  std::set<std::string> known;
  for (Side& side : sides) {
    for (Report& report : side.reports) {
      for (const Result& result : reports.emplace_back(&report)->results)
        std::ranges::move(names_of(result), std::inserter(known, known.end()));
    }
  }
  const std::set<std::string> chosen = chosen_names(flag, arguments.all(flag), known);
  const auto is_chosen = [&](const std::string& name) { return chosen.contains(name); };
  for (Report* report : reports)
    std::erase_if(report->results,
                  [&](const Result& result) { return std::ranges::none_of(names_of(result), is_chosen); });
}

int compare_sides(const Arguments& arguments, Environment& /*environment*/) {
  const double threshold = parse_threshold(arguments);
  const Outputs outputs(arguments);
  std::vector<Side> sides;
  for (const std::string& path : arguments.operands) sides.push_back(load_side(path, outputs));
  outputs.protect_results();
  keep_chosen(sides, arguments, "--kernel", kernel_words);
  keep_chosen(sides, arguments, "--variant", variant_words);
  const Comparison comparison = compare(std::move(sides), threshold);

  outputs.write({.page = [&](size_t width) { return compare_page(comparison, width); },
                 .json = [&] { return compare_json(comparison); },
                 .csv = [&] { return compare_csv(comparison); },
                 .html = [&] { return html::compare_html(comparison); },
                 .markdown = [&] { return compare_comment(comparison); }});
  if (arguments.has("--fail-slower") && comparison.regressed()) {
    if (outputs.shows_page()) return exit_code::bad_result;
    for (const Text& line : compare_outcome(comparison)) {
      if (line.tone == Tone::bad) print_error(line.text);
    }
    return exit_code::bad_result;
  }
  for (const Contrast& contrast : comparison.contrasts) {
    if (!contrast.matches.empty()) continue;
    throw InputError(formatted("no case has a time in both {} and {}", comparison.sides[0].path,
                               comparison.sides[contrast.side].path));
  }
  return exit_code::fine;
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .summary = "set saved results side by side; gate a CI job",
          .operands = "A B [C...]",
          .least_operands = 2,
          .most_operands = SIZE_MAX,
          .groups = {{"Verdicts",
                      {{"--threshold", "PCT", "the least change that counts as slower or faster (default 5)"},
                       {"--fail-slower", "PCT", "set the threshold, and exit 1 if a case is slower, wrong or lost"},
                       {"--kernel", "LIST", "compare only these kernels"},
                       {"--variant", "LIST", "compare only these variants, or gpu or cpu"}}},
                     output_flags()},
          .examples = {{"compare h100.json h200.json", "two machines; the first is the baseline"},
                       {"compare main.json new.json --fail-slower 5 --markdown comment.md", "a regression gate"},
                       {"compare before after", "each folder's files as runs, also from nvbench or Google Benchmark"}},
          .run = compare_sides};
}

}  // namespace gpubench::cli
