// A total is a count of launches, which is exact, times the length of one, which is noisy: a copy
// from pageable memory can take far longer in the next process. So the part of a change that
// comes from such noise is set aside, and the rest is held to the threshold. A tenth more copies is
// then slower, and the same copies taking a tenth longer is not.
#include "analysis/program_comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/resolution.hpp"
#include "analysis/statistics.hpp"

namespace gpubench {
namespace {

/// A part of a total time's rise, and a part of its fall.
struct Changes {
  double up_s = 0;
  double down_s = 0;

  void add(double change_s) { (change_s > 0 ? up_s : down_s) += std::abs(change_s); }
  void add_either_way(double most_s) {
    up_s += most_s;
    down_s += most_s;
  }
  [[nodiscard]] double towards(double change_s) const { return change_s > 0 ? up_s : down_s; }
};

/// How much of a change in a total time may come from the length of its launches alone.
struct Drift {
  Changes usual;     ///< noise that any two processes show
  Changes possible;  ///< also what only some do. It takes several runs to tell that from a change.

  /// Counts a row's change in time per launch, if that is within the row's noise.
  void add_row(const Pooled& before, const Pooled& after) {
    const double launches = std::min(before.launches, after.launches);
    if (launches == 0) return;
    const double before_s = before.total_s() / before.launches;
    const double after_s = after.total_s() / after.launches;
    const double least_s = std::min(before_s, after_s);
    const double usual_s =
        std::max({before.resolution_s, after.resolution_s, before.host_wander * least_s});
    const double possible_s = std::max(
        usual_s, before.host_wander > 0 ? most_copy_wander * least_s : most_launch_wander_s);
    const double change_s = after_s - before_s;
    if (std::abs(change_s) <= usual_s) usual.add(change_s * launches);
    if (std::abs(change_s) <= possible_s) possible.add(change_s * launches);
  }

  /// For copies that have no row in common, so that their drift cannot be measured.
  void add_unmatched_copies(double before_s, double after_s) {
    const double least_s = std::max(std::min(before_s, after_s), 0.0);
    usual.add_either_way(usual_host_wander * least_s);
    possible.add_either_way(most_copy_wander * least_s);
  }
};

Judgement judge_total(std::span<const double> before_s, std::span<const double> after_s,
                      double threshold, const Drift& drift) {
  const double change_s = median(after_s) - median(before_s);
  const double threshold_s = threshold * std::min(median(before_s), median(after_s));
  Judgement judgement = judge(before_s, after_s, threshold,
                              {.resolution_s = threshold_s + drift.usual.towards(change_s)});
  if (judgement.verdict != Verdict::same && !judgement.confirmed &&
      std::abs(change_s) <= threshold_s + drift.possible.towards(change_s))
    judgement.verdict = Verdict::inconclusive;
  return judgement;
}

/// One side's rows. The same row can be in several matches, one for each GPU of the other side.
using ProgramRows = std::map<Task, const Pooled*>;

double total_s_of(const ProgramRows& rows) {
  double total_s = 0;
  for (const auto& [task, row] : rows) total_s += row->total_s();
  return total_s;
}

/// Everything that has one name: a kernel in all its shapes, or a copy in all its sizes.
struct NamedRows {
  std::vector<const Match*> matches;
  ProgramRows before;
  ProgramRows after;
  bool all_matched = true;

  [[nodiscard]] bool needs_merging() const {
    return !all_matched && !before.empty() && !after.empty();
  }
};

bool is_program_row(const std::optional<Pooled>& side) {
  return side && side->part_of_program && side->timed();
}

/// True for a timed row of a program that the other side does not have at all.
bool is_one_sided_row(const Unmatched& item) {
  return (is_program_row(item.baseline) && !item.candidate) ||
         (is_program_row(item.candidate) && !item.baseline);
}

std::map<std::string, NamedRows> rows_by_name(const Contrast& contrast) {
  std::map<std::string, NamedRows> names;
  for (const Match& match : contrast.matches) {
    if (!match.baseline.part_of_program || !match.candidate.part_of_program) continue;
    NamedRows& rows = names[match.asked.job.kernel];
    rows.matches.push_back(&match);
    rows.before[{match.asked, match.baseline.device}] = &match.baseline;
    rows.after[{match.asked, match.candidate.device}] = &match.candidate;
  }
  for (const Unmatched& item : contrast.unmatched) {
    if (!is_one_sided_row(item)) continue;
    NamedRows& rows = names[item.asked.job.kernel];
    const Pooled& row = item.baseline ? *item.baseline : *item.candidate;
    (item.baseline ? rows.before : rows.after)[{item.asked, row.device}] = &row;
    rows.all_matched = false;
  }
  return names;
}

/// The drift of these matches, and of copies that take the given time in all on each side.
Drift drift_of(const std::vector<const Match*>& matches, double before_copies_s,
               double after_copies_s) {
  Drift drift;
  for (const Match* match : matches) {
    drift.add_row(match->baseline, match->candidate);
    if (match->asked.launch.block) continue;
    before_copies_s -= match->baseline.total_s();
    after_copies_s -= match->candidate.total_s();
  }
  drift.add_unmatched_copies(before_copies_s, after_copies_s);
  return drift;
}

/// The row with the greatest total, but with the launches and totals of all of them.
std::pair<Case, Pooled> merged_row(const ProgramRows& rows) {
  const auto& [task, greatest] =
      *std::ranges::max_element(rows, {}, [](const auto& row) { return row.second->total_s(); });
  Pooled sum = *greatest;
  sum.shapes = rows.size();
  for (const auto& [other, row] : rows) {
    if (row == greatest) continue;
    sum.launches += row->launches;
    sum.notes.insert(row->notes.begin(), row->notes.end());
    add_runs(sum.totals_s, row->totals_s);
  }
  return {task.asked, std::move(sum)};
}

/// Replaces the verdict on one launch with the verdict on the total. A change under `least_s`
/// stands only if one launch changed likewise, or a few more tiny launches would fail the gate.
Match judged_by_total(Match match, double threshold, const Drift& drift, double least_s) {
  const Pooled& before = match.baseline;
  const Pooled& after = match.candidate;
  if (before.shapes == 1 && after.shapes == 1) match.launch_verdict = match.judgement.verdict;
  match.judgement = judge_total(before.totals_s, after.totals_s, threshold, drift);
  const double change_s = after.total_s() - before.total_s();
  if (std::abs(change_s) < least_s && match.launch_verdict != match.judgement.verdict &&
      match.launch_verdict != (change_s > 0 ? Verdict::slower : Verdict::faster))
    match.judgement = {Verdict::same, match.judgement.confirmed};
  return match;
}

Match merged_match(const NamedRows& rows, double threshold, double least_s) {
  const auto [asked, before] = merged_row(rows.before);
  auto [ran_as, after] = merged_row(rows.after);
  after.ran_as = ran_as;
  const Drift drift = asked.launch.block
                          ? drift_of(rows.matches, 0, 0)
                          : drift_of(rows.matches, before.total_s(), after.total_s());
  return judged_by_total(match_of(asked, before, after, threshold), threshold, drift, least_s);
}

std::optional<ProgramTotals> program_totals(const Contrast& contrast, const Side& baseline,
                                            const Side& candidate, double threshold) {
  const auto before = gpu_times(baseline.reports);
  const auto after = gpu_times(candidate.reports);
  if (!before || !after) return std::nullopt;
  ProgramTotals totals{.busy = {median(before->busy_s), median(after->busy_s)},
                       .kernels = {median(before->kernels_s), median(after->kernels_s)},
                       .copies = {median(before->copies_s), median(after->copies_s)}};
  std::vector<const Match*> matches;
  for (const Match& match : contrast.matches) matches.push_back(&match);
  totals.judgement =
      judge_total(before->busy_s, after->busy_s, threshold,
                  drift_of(matches, totals.copies.baseline_s, totals.copies.candidate_s));
  return totals;
}

}  // namespace

void compare_programs(Contrast& contrast, const Side& baseline, const Side& candidate,
                      double threshold, Scope scope) {
  if (scope == Scope::all)
    contrast.totals = program_totals(contrast, baseline, candidate, threshold);
  const std::map<std::string, NamedRows> names = rows_by_name(contrast);
  if (names.empty()) return;
  double least_s = 0;
  for (const auto& [name, rows] : names)
    least_s += least_program_share(threshold) * total_s_of(rows.before);

  std::vector<Match> matches;
  for (const auto& [name, rows] : names) {
    if (rows.needs_merging()) {
      matches.push_back(merged_match(rows, threshold, least_s));
      continue;
    }
    for (const Match* match : rows.matches)
      matches.push_back(judged_by_total(*match, threshold, drift_of({match}, 0, 0), least_s));
  }
  std::ranges::stable_sort(matches, std::greater{},
                           [](const Match& match) { return match.baseline.total_s(); });

  std::erase_if(contrast.matches, [](const Match& match) {
    return match.baseline.part_of_program && match.candidate.part_of_program;
  });
  std::ranges::move(matches, std::back_inserter(contrast.matches));
  std::erase_if(contrast.unmatched, [&](const Unmatched& item) {
    return is_one_sided_row(item) && names.at(item.asked.job.kernel).needs_merging();
  });
  for (Unmatched& item : contrast.unmatched)
    item.may_be_gone = scope == Scope::all && is_one_sided_row(item);
}

}  // namespace gpubench
