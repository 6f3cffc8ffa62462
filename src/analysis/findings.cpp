#include "analysis/findings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/figures.hpp"
#include "analysis/resolution.hpp"
#include "analysis/statistics.hpp"
#include "analysis/verdict.hpp"
#include "base/groups.hpp"

namespace gpubench {
namespace {

using Group = std::vector<const Result*>;

/// The timed GPU results that share a key.
std::vector<Group> gpu_groups(const Report& report, Task (*key_of)(Task)) {
  Group timed;
  for (const Result& result : report.results) {
    if (result.timed() && result.on_gpu() && !result.subject.part_of_program)
      timed.push_back(&result);
  }
  return groups_of(timed, [&](const Result* result) { return key_of(*result); });
}

struct Contender {
  const Result* result;
  double seconds;  // from the final, where it took part
  double margin_s;
  bool finalist;
};

Contender contender(const Result* result) {
  const auto& again = result->finalist_samples_s;
  if (again.empty()) return {result, median_of(*result), margin_of(*result).value_or(0), false};
  return {result, median(again), median_margin(again).value_or(0), true};
}

/// A grid too small for a kernel with no stride loop is very fast, and only its value gives it
/// away.
bool unchecked_outputs_differ(const Result& best, const Group& sweep) {
  constexpr double rounding = 1e-4;  // of an f32 sum in another order
  const double value = best.answer.value.value_or(0);
  return std::ranges::any_of(sweep, [&](const Result* other) {
    return best.status == Status::unchecked && other->status == Status::unchecked &&
           std::abs(other->answer.value.value_or(0) - value) > rounding * std::abs(value);
  });
}

BestShape best_of(const Group& sweep) {
  std::vector<Contender> field;
  for (const Result* result : sweep) field.push_back(contender(result));
  std::ranges::stable_sort(field, {},
                           [](const Contender& c) { return std::pair(!c.finalist, c.seconds); });

  const Contender& winner = field.front();
  BestShape outcome{.best = winner.result,
                    .seconds = winner.seconds,
                    .confirmed = winner.finalist,
                    .outputs_differ = unchecked_outputs_differ(*winner.result, sweep)};
  for (const Contender& other : std::span(field).subspan(1)) {
    if (keeps_up(other.seconds, winner.seconds, winner.margin_s + other.margin_s,
                 grain_s(*winner.result)))
      outcome.tied.push_back(other.result);
  }
  return outcome;
}

Task series_of(Task task) {
  Task series = without_launch(std::move(task));
  series.asked.implementation.variant.clear();
  series.asked.job.size = 0;
  return series;
}

}  // namespace

bool keeps_up(double seconds, double best_s, double margins_s, double grain_s) {
  // Nothing nearer than the sampler's default goal counts as a difference, however steady the
  // samples.
  return !exceeds(seconds, best_s, Settings{}.max_noise, std::max(margins_s, grain_s));
}

std::vector<BestShape> best_shapes(const Report& report) {
  std::vector<BestShape> shapes;
  for (const Group& sweep : gpu_groups(report, without_launch)) {
    if (sweep.size() > 1) shapes.push_back(best_of(sweep));
  }
  return shapes;
}

std::vector<BreakEven> break_evens(const Report& report) {
  const std::vector<Figures> figures = figures_of(report);
  std::vector<BreakEven> found;
  for (const Group& series : gpu_groups(report, series_of)) {
    std::map<u64, bool, std::greater<>> gpu_wins;
    for (const Result* result : series) {
      const auto speedup = figures[static_cast<size_t>(result - report.results.data())].speedup;
      if (speedup) gpu_wins[result->asked.job.size] |= *speedup > 1;
    }
    if (gpu_wins.size() < 2) continue;
    BreakEven& even = found.emplace_back(BreakEven{.series = series_of(*series.front())});
    for (const auto& [size, wins] : gpu_wins) {
      (wins ? even.size : even.last_cpu_win) = size;
      if (!wins) break;
    }
  }
  return found;
}

}  // namespace gpubench
