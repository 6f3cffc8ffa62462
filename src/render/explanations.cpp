// Lays out saved findings, and the resources of the kernels that calls launched.
#include "render/explanations.hpp"

#include <algorithm>

#include "analysis/flaws.hpp"
#include "analysis/kernel_changes.hpp"
#include "base/formatted.hpp"
#include "base/units.hpp"
#include "render/compare_page.hpp"
#include "render/results_page.hpp"

namespace gpubench {
namespace {

/// "flip_plain 2^24, 292 µs, 14% of memory's peak"
std::string explained_title(const Row& row, const Report& report) {
  Strings parts{report.name_of(without_arguments(*row.result))};
  if (row.figures.median_s) parts.push_back(seconds_text(*row.figures.median_s));
  if (const auto& roof = row.figures.roof; roof && roof->fraction <= 1) {
    parts.push_back(
        formatted("{} of {}'s peak", percent_text(roof->fraction, 0), name_of(roof->roof)));
  }
  return join(parts, ", ");
}

Text no_cause_line(const Result& result) {
  const UnitLoad unit = busiest_unit(result.metrics);
  if (unit.share == 0) return {"  No clear cause was found."};
  return {formatted("  No clear cause was found. The highest load is on {}, at {}.", unit.name,
                    percent_text(unit.share, 0))};
}

/// The resources of a call's costliest kernel, with the largest spills of any. Empty for a result
/// that describes its own launch.
Launch call_resources(const Result& result) {
  if (result.launch.registers || !result.kernels || result.kernels->empty()) return {};
  Launch launch = result.kernels->front().launch;
  for (const LaunchedKernel& kernel : *result.kernels)
    launch.local_bytes = std::max(launch.local_bytes, kernel.launch.local_bytes);
  return launch;
}

}  // namespace

Document explanations(const Report& report) {
  Document blocks;
  Strings reasons;
  for (const Row& row : rows_of(report)) {
    const Result& result = *row.result;
    if (!result.findings) continue;
    Lines lines{{explained_title(row, report), Tone::strong}};
    for (const Finding& finding : *result.findings) lines.push_back({"  " + finding.text});
    if (result.findings->empty()) lines.push_back(no_cause_line(result));
    blocks.emplace_back(std::move(lines));
    if (result.why_no_counters && std::ranges::count(reasons, *result.why_no_counters) == 0)
      reasons.push_back(*result.why_no_counters);
  }
  for (const std::string& reason : reasons) {
    blocks.emplace_back(Lines{
        {formatted("Access patterns, divergence, atomics and arithmetic were not examined: {}.",
                   reason),
         Tone::warning}});
  }
  return blocks;
}

std::vector<Measure> kernel_columns(std::span<const Row> rows) {
  std::map<Task, Launch> first_of_sweep;
  const auto stands_out = [&](const Row& row) {
    const Launch launch = call_resources(*row.result);
    if (!launch.registers) return false;
    const Launch& first = first_of_sweep.try_emplace(sweep_of(*row.result), launch).first->second;
    return launch.local_bytes > 0U || launch.registers != first.registers ||
           launch.occupancy != first.occupancy;
  };
  if (std::ranges::none_of(rows, stands_out)) return {};
  const auto column = [](const char* heading, auto field, auto write) {
    return Measure{{heading, Align::right},
                   [=](const Row& row) {
                     const auto value = call_resources(*row.result).*field;
                     return Text{value ? write(*value) : ""};
                   },
                   Priority::middle};
  };
  return {column("regs", &Launch::registers, count_text),
          column("spills", &Launch::local_bytes, bytes_text),
          column("occ.", &Launch::occupancy, [](double share) { return percent_text(share, 0); })};
}

Lines change_lines(const std::vector<const Match*>& matches, const Contrast& contrast) {
  Lines lines;
  for (const Match* match : matches) {
    if (match->judgement.verdict != Verdict::slower) continue;
    const Strings changes = kernel_changes(match->baseline.kernels, match->candidate.kernels);
    if (!changes.empty())
      lines.push_back({formatted("{}: {}", match_text(*match, contrast), join(changes, ", "))});
  }
  return lines;
}

}  // namespace gpubench
