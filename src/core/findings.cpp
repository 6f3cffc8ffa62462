#include "core/findings.hpp"

#include <algorithm>
#include <map>

#include "core/figures.hpp"
#include "core/sampling.hpp"
#include "core/statistics.hpp"

namespace gpubench {
namespace {

using Group = std::vector<const Result*>;

/// The timed GPU results that share a key, in the order of each key's first result.
template <class KeyOf>
std::vector<Group> grouped(const Report& report, KeyOf key_of) {
  std::vector<Group> groups;
  std::map<Task, size_t> positions;
  for (const Result& result : report.results) {
    if (!result.timed() || !result.on_gpu()) continue;
    const auto [position, is_new] = positions.try_emplace(key_of(result), groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].push_back(&result);
  }
  return groups;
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

BestShape best_of(const Group& sweep) {
  std::vector<Contender> field;
  for (const Result* result : sweep) field.push_back(contender(result));
  std::ranges::stable_sort(field, {}, [](const Contender& c) { return std::pair(!c.finalist, c.seconds); });

  const Contender& winner = field.front();
  BestShape outcome{.best = winner.result, .seconds = winner.seconds, .confirmed = winner.finalist};
  // Nothing nearer than the sampler's default goal counts as a difference, however steady the samples.
  const double resolution_s = std::max(gpu_resolution_s, Settings{}.max_noise * winner.seconds);
  for (const Contender& other : std::span(field).subspan(1)) {
    const double margin_s = std::max(resolution_s, winner.margin_s + other.margin_s);
    if (other.seconds - winner.seconds <= margin_s) outcome.tied.push_back(other.result);
  }
  return outcome;
}

Task series_of(const Task& task) {
  Task series = without_shape(task);
  series.asked.variant.clear();
  series.asked.size = 0;
  return series;
}

}  // namespace

std::vector<BestShape> best_shapes(const Report& report) {
  std::vector<BestShape> shapes;
  for (const Group& sweep : grouped(report, without_shape)) {
    if (sweep.size() > 1) shapes.push_back(best_of(sweep));
  }
  return shapes;
}

std::vector<BreakEven> break_evens(const Report& report) {
  const std::vector<Figures> figures = figures_of(report);
  std::vector<BreakEven> found;
  for (const Group& series : grouped(report, series_of)) {
    std::map<u64, bool, std::greater<>> gpu_wins;
    for (const Result* result : series) {
      const auto speedup = figures[static_cast<size_t>(result - report.results.data())].speedup;
      if (speedup) gpu_wins[result->asked.size] |= *speedup > 1;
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
