#include <algorithm>
#include <cmath>
#include <span>

#include "analysis/findings.hpp"
#include "analysis/resolution.hpp"
#include "base/formatted.hpp"
#include "base/units.hpp"
#include "render/html/charts.hpp"

namespace gpubench::html {
namespace {

double seconds_of(const Entry& entry) { return entry.figures.median_s.value_or(0); }

bool is_level(const Entry& winner, const Entry& other) {
  const double margins_s =
      margin_of(*winner.result).value_or(0) + margin_of(*other.result).value_or(0);
  return keeps_up(seconds_of(other), seconds_of(winner), margins_s,
                  std::max(grain_s(*winner.result), grain_s(*other.result)));
}

std::string runner_name(const Entry& entry) {
  const std::string name = rival_of(entry.asked());
  return with_copies(entry)
             ? formatted("{} ({})", name,
                         name_of(entry.asked().timing.memory.value_or(Memory::device)))
             : name;
}

std::string feat_of(const Entry& entry, const Rate& rate) {
  Strings facts;
  if (const auto value = rate.of(entry)) {
    facts.push_back(formatted("{}{} {}", entry.result->bytes_lower_bound ? "≥" : "",
                              rounded_text(*value), rate.unit()));
  }
  if (entry.figures.peak_fraction)
    facts.push_back(percent_text(*entry.figures.peak_fraction, 0) + " of peak bandwidth");
  if (entry.figures.impossible_rate) facts.emplace_back("which is impossible");
  if (entry.standing == Entry::best) facts.emplace_back("at its best launch");
  if (entry.result->status == Status::unchecked) facts.emplace_back("unchecked");
  for (const Note note : entry.result->notes) facts.push_back(name_of(note));
  return seconds_text(seconds_of(entry)) + (facts.empty() ? "" : " (" + join(facts, ", ") + ")");
}

/// How the next few fare: "cub is level with it; textbook takes 5.82× as long, cpu-simd 71.3× and
/// cpu-scalar 955×".
Strings gaps_in(const Entries& field) {
  constexpr size_t most_named = 5;
  const Entry& winner = field.front();
  Strings level;
  Strings behind;
  for (const Entry& other : std::span(field).first(std::min(most_named, field.size())).subspan(1)) {
    const double ratio = seconds_of(other) / seconds_of(winner);
    const std::string gap =
        std::isfinite(ratio) ? ratio_text(ratio) : seconds_text(seconds_of(other));
    if (is_level(winner, other)) {
      level.push_back(runner_name(other));
    } else if (behind.empty()) {
      behind.push_back(formatted("{} takes {}{}", runner_name(other), gap,
                                 std::isfinite(ratio) ? " as long" : ""));
    } else {
      behind.push_back(runner_name(other) + " " + gap);
    }
  }
  Strings clauses;
  if (!level.empty())
    clauses.push_back(listed(level, "and") + (level.size() == 1 ? " is" : " are") +
                      " level with it");
  if (!behind.empty()) clauses.push_back(listed(behind, "and"));
  if (field.size() > most_named)
    clauses.push_back(formatted("the table has {} more", count_text(field.size() - most_named)));
  return clauses;
}

Text winner_line(const std::string& job, Entries field) {
  std::ranges::stable_sort(field, {}, seconds_of);
  const Entry& winner = field.front();
  const bool clear =
      field.size() > 1 && std::none_of(field.begin() + 1, field.end(),
                                       [&](const Entry& other) { return is_level(winner, other); });
  Strings clauses = gaps_in(field);
  clauses.insert(clauses.begin(),
                 formatted("{}: {} {} {}", job, runner_name(winner),
                           clear ? "is fastest, at" : "takes", feat_of(winner, Rate(field))));
  return {join(clauses, "; ") + ".", Tone::strong};
}

}  // namespace

Lines winner_lines(const Source& source) {
  Lines lines;
  for (Panel& contest : contests_of(source)) {
    std::erase_if(contest.entries, [](const Entry& entry) { return !entry.result->timed(); });
    const auto on_gpu = [](const Entry& entry) { return entry.result->on_gpu(); };
    const bool any_copies = std::ranges::any_of(contest.entries, with_copies);
    // The CPU runs in both races: against the kernel alone, and against the kernel with its copies.
    for (const bool copies : {false, true}) {
      Entries field = contest.entries;
      std::erase_if(
          field, [&](const Entry& entry) { return on_gpu(entry) && with_copies(entry) != copies; });
      if ((copies || any_copies) && std::ranges::none_of(field, on_gpu)) continue;
      const char* race = copies ? ", with copies" : any_copies ? ", kernel only" : "";
      lines.push_back(winner_line(source.name(contest.key) + race, field));
    }
  }
  return lines;
}

}  // namespace gpubench::html
