// The sentences of a comparison: the count of each verdict, what failed, and advice on doubtful
// cases.
#include <algorithm>
#include <array>
#include <map>

#include "analysis/resolution.hpp"
#include "base/formatted.hpp"
#include "base/units.hpp"
#include "render/compare_page.hpp"
#include "render/program_page.hpp"

namespace gpubench {
namespace {

bool is_unconfirmed_change(const Judgement& judgement) {
  return !judgement.confirmed &&
         (judgement.verdict == Verdict::slower || judgement.verdict == Verdict::faster);
}

std::string busy_time_text(const ProgramTotals& totals) {
  return formatted("busy time {}, {} → {}", verdict_cell(totals.judgement).text,
                   seconds_text(totals.busy.baseline_s), seconds_text(totals.busy.candidate_s));
}

/// The kernels and copies of a program that only the baseline has, the greatest first.
Strings gone_names(const Contrast& contrast) {
  Strings names;
  std::set<std::string> seen;
  for (const Unmatched& item : contrast.unmatched) {
    const std::string& name = item.asked.job.kernel;
    if (item.lost() && item.baseline->part_of_program && !item.candidate &&
        seen.insert(name).second)
      names.push_back(brief_name(name));
  }
  return names;
}

std::string fault_of(const Unmatched& item) {
  if (item.baseline && item.baseline->invalid_time) return "no baseline time";
  if (!item.candidate || item.candidate->status == Status::skipped) return "lost";
  return name_of(item.candidate->status);
}

Text verdict_counts(const Comparison& comparison, const Contrast& contrast) {
  Strings counts;
  const auto add = [&](auto count, const std::string& what) {
    if (count > 0) counts.push_back(count_text(static_cast<u64>(count)) + " " + what);
  };
  const bool any_on_gpu = std::ranges::any_of(contrast.matches, &Match::on_gpu);
  for (const Verdict verdict : {Verdict::slower, Verdict::faster, Verdict::inconclusive}) {
    const auto on_cpu = std::ranges::count_if(contrast.matches, [&](const Match& m) {
      return !m.on_gpu() && m.judgement.verdict == verdict;
    });
    std::string what = name_of(verdict);
    if (any_on_gpu && on_cpu > 0)
      what += formatted(" ({} on the CPU)", count_text(static_cast<u64>(on_cpu)));
    add(contrast.count(verdict), what);
  }
  add(contrast.count(Verdict::same), name_of(Verdict::same));
  std::map<std::string, u64> faults;
  for (const Unmatched& item : contrast.unmatched) {
    if (item.regressed()) ++faults[fault_of(item)];
  }
  for (const auto& [fault, count] : faults) add(count, fault);
  add(std::ranges::count(contrast.unmatched, false, &Unmatched::regressed), "not compared");
  Strings clauses;
  if (contrast.totals) clauses.push_back(busy_time_text(*contrast.totals));
  if (!counts.empty()) clauses.push_back(join(counts, ", "));
  if (const Strings gone = gone_names(contrast); !gone.empty())
    clauses.push_back("gone: " + some_of(gone));
  return {
      formatted("{} against {}, at a threshold of {:g}%: {}.", comparison.sides[contrast.side].name,
                comparison.sides[0].name, 100 * comparison.threshold, join(clauses, "; ")),
      contrast.regressed() ? Tone::bad : Tone::strong};
}

bool any_match(const Comparison& comparison, const auto& test) {
  return std::ranges::any_of(comparison.contrasts, [&](const Contrast& c) {
    return std::ranges::any_of(c.matches, test);
  });
}

/// Tests each judgement that was made from runs: a case's, or that of a program's busy time.
bool any_judgement(const Comparison& comparison, const auto& test) {
  const auto in_totals = [&](const Contrast& c) { return c.totals && test(c.totals->judgement); };
  return std::ranges::any_of(comparison.contrasts, in_totals) ||
         any_match(comparison, [&](const Match& m) { return !m.paired && test(m.judgement); });
}

bool is_disturbed_change(const Match& match) {
  const auto disturbed = [](const Pooled& side) {
    return side.notes.contains(Note::throttled) || side.notes.contains(Note::gpu_busy) ||
           side.notes.contains(Note::cpu_busy);
  };
  return match.judgement.verdict != Verdict::same &&
         (disturbed(match.baseline) || disturbed(match.candidate));
}

bool is_same_past_threshold(const Judgement& judgement, std::optional<double> ratio,
                            double threshold) {
  return judgement.verdict == Verdict::same && ratio &&
         exceeds(std::max(*ratio, 1 / *ratio), 1, threshold, 0);
}

/// True if a program has a total that is past the threshold, yet was judged the same.
bool excuses_a_total(const Contrast& contrast, double threshold) {
  const auto& totals = contrast.totals;
  if (totals && is_same_past_threshold(totals->judgement, totals->busy.ratio(), threshold))
    return true;
  return std::ranges::any_of(contrast.matches, [&](const Match& match) {
    return match.baseline.part_of_program &&
           is_same_past_threshold(match.judgement, match.judged_ratio(), threshold);
  });
}

/// The largest resolution among cases that are past the threshold, yet were judged the same because
/// of that resolution. It is 0 if there are none.
double deciding_resolution_s(const Comparison& comparison) {
  double largest_s = 0;
  for (const Contrast& contrast : comparison.contrasts) {
    for (const Match& match : contrast.matches) {
      if (match.baseline.part_of_program ||
          !is_same_past_threshold(match.judgement, match.ratio, comparison.threshold))
        continue;
      const double resolution_s =
          std::max(match.baseline.resolution_s, match.candidate.resolution_s);
      largest_s = std::max(largest_s, match.paired ? match.baseline.timer_step_s : resolution_s);
    }
  }
  return largest_s;
}

/// True if the case is inconclusive because the host's wander could explain the change.
bool is_within_wander(const Judgement& judgement) {
  return judgement.verdict == Verdict::inconclusive && !judgement.p_value;
}

bool launches_from_device(const Side& side) {
  return std::ranges::any_of(side.reports, [](const Report& report) {
    return std::ranges::any_of(report.results, [](const Result& result) {
      return result.notes.contains(Note::device_launches);
    });
  });
}

/// Adds a warning about cases that some of a folder's files skipped and others timed.
void add_partial_skips(Lines& lines, const Comparison& comparison) {
  std::map<std::pair<size_t, std::string>, std::set<Case>> by_side_and_reason;
  for (const Contrast& contrast : comparison.contrasts) {
    for (const Match& match : contrast.matches) {
      if (const auto& why = match.baseline.partly_skipped)
        by_side_and_reason[{0, *why}].insert(match.asked);
      if (const auto& why = match.candidate.partly_skipped)
        by_side_and_reason[{contrast.side, *why}].insert(match.asked);
    }
  }
  for (const auto& [key, cases] : by_side_and_reason) {
    Strings names;
    for (const Case& asked : cases) names.push_back(describe(asked));
    lines.push_back({formatted("Skipped in some files of {}, and judged by the rest ({}): {}.",
                               comparison.sides[key.first].name, some_of(names, 2), key.second),
                     Tone::warning});
  }
}

}  // namespace

Text verdict_cell(const Judgement& judgement) {
  constexpr std::array tones{Tone::faint, Tone::good, Tone::bad, Tone::warning};
  return {name_of(judgement.verdict) + (is_unconfirmed_change(judgement) ? "?" : ""),
          tones.at(static_cast<size_t>(judgement.verdict))};
}

Lines compare_verdicts(const Comparison& comparison) {
  Lines lines;
  for (const Contrast& contrast : comparison.contrasts)
    lines.push_back(verdict_counts(comparison, contrast));
  return lines;
}

Strings gate_failures(const Comparison& comparison) {
  Strings sentences;
  for (const Contrast& contrast : comparison.contrasts) {
    std::map<std::string, Strings> by_fault;
    if (contrast.totals && contrast.totals->judgement.verdict == Verdict::slower)
      by_fault["slower"].emplace_back("the busy time");
    for (const Match& match : contrast.matches) {
      if (match.judgement.verdict == Verdict::slower)
        by_fault["slower"].push_back(match_text(match, contrast));
    }
    for (const Unmatched& item : contrast.unmatched) {
      if (item.regressed()) by_fault[fault_of(item)].push_back(unmatched_text(item, contrast));
    }
    for (const auto& [fault, names] : by_fault) {
      sentences.push_back(
          formatted("{} in {}: {}", fault, comparison.sides[contrast.side].name, some_of(names)));
    }
  }
  return sentences;
}

Lines compare_advice(const Comparison& comparison) {
  Lines lines;
  if (const double seconds = deciding_resolution_s(comparison); seconds > 0) {
    lines.push_back(
        {formatted("GPU times within {} are the same at any ratio: that is the timer's noise.",
                   seconds_text(seconds))});
  }
  if (std::ranges::any_of(comparison.contrasts, [&](const Contrast& contrast) {
        return excuses_a_total(contrast, comparison.threshold);
      })) {
    lines.push_back(
        {formatted("A total past the threshold is the same if the change is only the noise of each "
                   "launch ({:g}% or more for a copy), or a few launches that take under {:g}% of "
                   "all the rows' time.",
                   100 * usual_host_wander, 100 * least_program_share(comparison.threshold))});
  }
  const auto advise = [&](bool applies, const std::string& advice) {
    if (applies) lines.push_back({advice, Tone::warning});
  };
  const auto depends_on_address = [](const Match& m) {
    return m.paired && !m.on_gpu() && m.judgement.verdict == Verdict::inconclusive;
  };
  advise(any_match(comparison, depends_on_address),
         "An inconclusive CPU case was slower in some copies of the code and faster in others: "
         "where it is loaded matters as much as the change.");
  advise(any_match(comparison,
                   [&](const Match& m) {
                     return m.paired && !m.judgement.confirmed && !depends_on_address(m);
                   }),
         "A case's rounds were too few or too scattered to confirm its verdict. Take more with "
         "--iterations.");
  advise(any_judgement(comparison, is_unconfirmed_change),
         formatted("? is unconfirmed: a side has fewer than {} runs. Measure both with --runs 5.",
                   runs_to_confirm));
  advise(any_judgement(comparison,
                       [](const Judgement& judgement) {
                         return judgement.verdict == Verdict::inconclusive && judgement.p_value;
                       }),
         "inconclusive: the two sides' runs overlap. Take more, on an idle machine.");
  advise(any_judgement(comparison, is_within_wander),
         "inconclusive: the host alone can vary that much. Measure both with --runs 5.");
  advise(std::ranges::any_of(comparison.contrasts, &Contrast::timers_differ),
         timers_advice + std::string("."));
  advise(any_match(comparison, is_disturbed_change),
         "A changed case ran on a throttled or busy device; gpubench show marks which.");
  advise(std::ranges::any_of(comparison.sides, launches_from_device),
         "A kernel can launch work from the device, and these times leave that work out; gpubench "
         "show marks which.");
  add_partial_skips(lines, comparison);
  for (const std::string& remark : comparison.remarks) advise(true, remark);
  advise(any_match(comparison,
                   [](const Match& m) {
                     return m.baseline.impossible_rate || m.candidate.impossible_rate;
                   }),
         "A share of peak with ? is more than the memory can deliver: its bytes are counted "
         "wrongly. gpubench show says "
         "more.");
  for (const Side& side : comparison.sides) {
    advise(!std::ranges::all_of(side.reports, &Report::complete),
           side.name + " holds a run that did not finish.");
    advise(side.unread.has_value(), side.unread.value_or(""));
  }
  return lines;
}

}  // namespace gpubench
