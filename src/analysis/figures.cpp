// Medians, rates and speed-ups, from a result's samples.
#include "analysis/figures.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "analysis/statistics.hpp"
#include "base/groups.hpp"
#include "base/text.hpp"

namespace gpubench {
namespace {

/// Empty where it would not be finite, as for a time of 0.
std::optional<double> quotient(std::optional<double> dividend, std::optional<double> divisor) {
  if (!dividend || !divisor || *divisor == 0 || !std::isfinite(*dividend / *divisor))
    return std::nullopt;
  return *dividend / *divisor;
}

std::optional<double> rate(std::optional<u64> amount, double seconds) {
  if (!amount || *amount == 0) return std::nullopt;
  return quotient(static_cast<double>(*amount), seconds);
}

Figures own_figures(const Result& result, const Machine& machine) {
  if (!result.timed()) return {};
  double total = 0;
  double count = 0;
  double least = INFINITY;
  for (const Run& run : result.runs) {
    total = std::accumulate(run.samples_s.begin(), run.samples_s.end(), total);
    count += static_cast<double>(run.samples_s.size());
    least = std::min(least, std::ranges::min(run.samples_s));
  }
  const double seconds = median_of(result);
  return {.median_s = seconds,
          .mean_s = quotient(total, count),
          .min_s = least,
          .noise = quotient(margin_of(result), seconds),
          .bytes_per_s = rate(result.bytes, seconds),
          .items_per_s = rate(result.asked.job.size, seconds),
          .flops_per_s = quotient(result.flops, seconds),
          .peak_fraction = peak_fraction(result, seconds, machine),
          .roof = nearest_roof(result, seconds, machine),
          .ceiling = ceiling_figure(result, seconds, machine),
          .impossible_rate = is_impossible_rate(result, seconds, machine)};
}

const std::string& rival_name(const Result& result) {
  const std::string& variant = result.asked.implementation.variant;
  return variant.empty() ? result.asked.job.kernel : variant;
}

/// Each result that can be ranked, beside its figures.
struct Ranked {
  const Result* result;
  Figures* figures;

  [[nodiscard]] double seconds() const { return figures->median_s.value_or(0); }
  [[nodiscard]] double margin_s() const { return figures->noise.value_or(0) * seconds(); }
  [[nodiscard]] const std::string& name() const { return rival_name(*result); }
};

/// Groups by job_of(). Kernels of one family do the same job.
std::vector<std::vector<Ranked>> by_job(const std::vector<Ranked>& all) {
  return groups_of(all, [](const Ranked& item) {
    Case job = job_of(item.result->asked);
    job.job.kernel = item.result->subject.family;
    return job;
  });
}

/// The fastest launch of each variant, on each device and with each timing. Fastest first.
std::vector<Ranked> leaders_of(std::vector<Ranked> rivals) {
  std::ranges::stable_sort(rivals, {}, &Ranked::seconds);
  std::set<Task> seen;
  std::erase_if(rivals, [&](const Ranked& item) {
    return !seen.insert(without_launch(*item.result)).second;
  });
  return rivals;
}

/// Waiting for cores can slow several threads a thousandfold, so they might have been the fastest.
bool is_stalled_team(const Ranked& item) {
  return item.result->notes.contains(Note::cpu_busy) && item.result->launch.threads > 1U;
}

void add_speedups(const std::vector<Ranked>& rivals, const std::vector<Ranked>& leaders,
                  const std::string& baseline) {
  const auto cpu = std::ranges::find_if(leaders, [](auto& item) { return !item.result->on_gpu(); });
  std::vector<Ranked> references = leaders;
  std::erase_if(references, [&](const Ranked& item) { return item.name() != baseline; });
  for (const Ranked& item : rivals) {
    Figures& figures = *item.figures;
    if (cpu != leaders.end()) {
      figures.speedup = quotient(cpu->seconds(), figures.median_s);
      figures.speedup_in_doubt = figures.speedup && (cpu->result->notes.contains(Note::cpu_busy) ||
                                                     std::ranges::any_of(leaders, is_stalled_team));
    } else if (references.size() < leaders.size()) {
      for (const Ranked& reference : references) {
        if (reference.result->device == item.result->device &&
            reference.result->asked.timing == item.result->asked.timing)
          figures.gpu_speedup = quotient(reference.seconds(), figures.median_s);
      }
    }
  }
}

/// Noise matters if it is large, if the user asked for less, or if it could swap two rivals.
bool noise_matters(const Ranked& item, const std::vector<Ranked>& leaders,
                   const Settings& settings) {
  constexpr double large_noise = 0.1;
  if (item.figures->noise > large_noise || settings.max_noise != Settings{}.max_noise) return true;
  return std::ranges::any_of(leaders, [&](const Ranked& other) {
    return other.name() != item.name() &&
           std::abs(other.seconds() - item.seconds()) < other.margin_s() + item.margin_s();
  });
}

/// The cache matters only to a row that would seem to be near the limit of the GPU's memory.
bool cache_matters(const Figures& figures) {
  constexpr double near_peak = 0.7;
  return figures.roof && figures.roof->roof == Resource::memory &&
         figures.roof->fraction > near_peak;
}

}  // namespace

std::vector<Figures> figures_of(const Report& report) {
  std::vector<Figures> figures(report.results.size());
  std::vector<Ranked> ranked;
  for (size_t i = 0; i < figures.size(); ++i) {
    const Result& result = report.results[i];
    figures[i] = own_figures(result, report.machine);
    figures[i].notes = result.notes;
    if (!cache_matters(figures[i])) figures[i].notes.erase(Note::cache_resident);
    // A sustained load is meant to reach the power limit, and its row gives the clock.
    if (result.subject.ceiling && result.subject.ceiling->sustained)
      figures[i].notes.erase(Note::throttled);
    if (is_ranked(result)) ranked.push_back({&result, &figures[i]});
  }
  const std::string baseline = gpu_baseline(report);
  for (const std::vector<Ranked>& rivals : by_job(ranked)) {
    const std::vector<Ranked> leaders = leaders_of(rivals);
    add_speedups(rivals, leaders, baseline);
    for (const Ranked& item : rivals) {
      if (!noise_matters(item, leaders, report.settings)) item.figures->notes.erase(Note::noisy);
    }
  }
  return figures;
}

std::string gpu_baseline(const Report& report) {
  if (!report.settings.source || report.is_of_program()) return "";
  const std::string reference = report.settings.reference.value_or("");
  std::string first;
  for (const Result& result : report.results) {
    if (!result.on_gpu() || !is_ranked(result)) continue;
    const std::string& name = rival_name(result);
    const bool by_signature = result.subject.family.empty();
    if (name == reference || (by_signature && !reference.empty() && abbreviates(reference, name)))
      return name;
    if (first.empty()) first = name;
  }
  return first;
}

bool is_ranked(const Result& result) {
  return result.timed() && result.cause != Cause::blind && result.cause != Cause::unclear;
}

std::vector<double> run_medians(const Result& result) {
  std::vector<double> medians;
  medians.reserve(result.runs.size());
  for (const Run& run : result.runs) medians.push_back(median(run.samples_s));
  return medians;
}

double median_of(const Result& result) { return median(run_medians(result)); }

std::optional<double> margin_of(const Result& result) {
  return result.runs.size() == 1 ? median_margin(result.runs[0].samples_s)
                                 : median_margin(run_medians(result));
}

std::optional<double> peak_fraction(const Result& result, double seconds, const Machine& machine) {
  const Gpu* gpu = machine.gpu(result.device);
  if (gpu == nullptr || result.asked.timing.memory != Memory::device) return std::nullopt;
  if (result.subject.ceiling && result.subject.ceiling->resource != Resource::memory)
    return std::nullopt;
  return quotient(rate(result.bytes, seconds), gpu->peak_bytes_per_s);
}

bool is_impossible_rate(const Result& result, double seconds, const Machine& machine) {
  const double share = peak_fraction(result, seconds, machine).value_or(0);
  if (share <= 1 || !result.notes.contains(Note::cache_resident)) return share > 1;
  const Gpu& gpu = *machine.gpu(result.device);
  const auto bytes = static_cast<double>(result.bytes.value_or(1));
  const auto l2_bytes = static_cast<double>(gpu.l2_bytes.value_or(0));
  // A warm cache can serve reads and writes, several times as fast as memory.
  if (result.asked.timing.cache != Cache::cold)
    return share * std::max(1 - 2 * l2_bytes / bytes, 0.15) > 1;
  // A cold cache can only delay writes until after the run. No bytes move during the launch
  // overhead, so that is taken off the time.
  const auto outputs = result.metrics.find(metric::output_bytes);
  const double held_back =
      outputs == result.metrics.end() ? l2_bytes : std::min(l2_bytes, outputs->second);
  const double moving_s = std::max(seconds - gpu.timer_floor_s.value_or(0), seconds / 2);
  return share * seconds / moving_s * std::max(1 - held_back / bytes, 0.4) > 1;
}

Case job_of(const Case& asked) { return {asked.job, {.macros = asked.implementation.macros}}; }

}  // namespace gpubench
