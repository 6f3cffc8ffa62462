#include <algorithm>
#include <cmath>

#include "core/formatted.hpp"
#include "core/sampling.hpp"
#include "core/units.hpp"
#include "report/html/families.hpp"

namespace gpubench::html {
namespace {

double seconds_of(const Entry& entry) { return entry.figures.median_s.value_or(0); }

/// The rule by which launch shapes tie.
bool is_level(const Entry& a, const Entry& b) {
  const double margins_s = margin_of(*a.result).value_or(0) + margin_of(*b.result).value_or(0);
  const double resolution_s = a.result->on_gpu() || b.result->on_gpu() ? gpu_resolution_s : 0;
  return std::abs(seconds_of(a) - seconds_of(b)) <=
         std::max({margins_s, resolution_s, Settings{}.max_noise * seconds_of(a)});
}

std::string runner_name(const Entry& entry) {
  const std::string name = rival_of(entry.asked());
  return with_copies(entry) ? formatted("{} ({})", name, name_of(entry.asked().memory.value_or(Memory::device))) : name;
}

std::string feat_of(const Entry& entry, const Rate& rate) {
  Strings facts;
  if (const auto value = rate.of(entry)) {
    facts.push_back(
        formatted("{}{} {}", entry.result->bytes_lower_bound ? "≥" : "", rounded_text(*value), rate.unit()));
  }
  if (entry.figures.peak_fraction) facts.push_back(percent_text(*entry.figures.peak_fraction, 0) + " of peak");
  if (entry.result->status == Status::unchecked) facts.emplace_back("unchecked");
  for (const Note note : entry.result->notes) facts.push_back(name_of(note));
  return seconds_text(seconds_of(entry)) + (facts.empty() ? "" : " (" + join(facts, ", ") + ")");
}

std::string gap_to(const Entry& winner, const Entry& other) {
  if (is_level(winner, other)) return runner_name(other) + " is level with it";
  const double ratio = seconds_of(other) / seconds_of(winner);
  if (!std::isfinite(ratio)) return formatted("{} takes {}", runner_name(other), seconds_text(seconds_of(other)));
  return ratio < 1.1 ? formatted("{} takes {} longer", runner_name(other), percent_text(ratio - 1, 1))
                     : formatted("{} takes {} as long", runner_name(other), ratio_text(ratio));
}

Text headline(const std::string& job, Entries field) {
  constexpr size_t most_named = 4;
  std::ranges::stable_sort(field, {}, seconds_of);
  const Entry& winner = field.front();
  const std::string feat = feat_of(winner, Rate(field));
  if (field.size() == 1) return {formatted("{}: {} takes {}.", job, runner_name(winner), feat), Tone::strong};
  Strings gaps;
  for (size_t i = 1; i < field.size() && i <= most_named; ++i) gaps.push_back(gap_to(winner, field[i]));
  const size_t unnamed = field.size() - 1 - gaps.size();
  if (unnamed > 0) gaps.push_back(count_text(unnamed) + (unnamed == 1 ? " more follows" : " more follow"));
  return {formatted("{}: {} {} {}; {}.", job, runner_name(winner),
                    is_level(winner, field[1]) ? "takes" : "is fastest, at", feat, listed(gaps, "and")),
          Tone::strong};
}

}  // namespace

Lines headlines(const Source& source) {
  Lines lines;
  for (Panel& ladder : ladders_of(source)) {
    std::erase_if(ladder.entries, [](const Entry& entry) { return !entry.result->timed(); });
    const auto on_gpu = [](const Entry& entry) { return entry.result->on_gpu(); };
    const bool any_copies = std::ranges::any_of(ladder.entries, with_copies);
    // The CPU runs in both races: against the kernel alone, and against the kernel with its copies.
    for (const bool copies : {false, true}) {
      Entries field = ladder.entries;
      std::erase_if(field, [&](const Entry& entry) { return on_gpu(entry) && with_copies(entry) != copies; });
      if ((copies || any_copies) && std::ranges::none_of(field, on_gpu)) continue;
      const char* race = copies ? ", with copies" : any_copies ? ", kernel only" : "";
      lines.push_back(headline(source.name(ladder.key) + race, field));
    }
  }
  return lines;
}

}  // namespace gpubench::html
