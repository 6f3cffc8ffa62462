#include "measure/sampling.hpp"

#include <cmath>

#include "analysis/statistics.hpp"
#include "analysis/verdict.hpp"

namespace gpubench {
namespace {

constexpr double warm_up_window_s = 0.02;
constexpr int max_warm_up_windows = 50;
constexpr double long_run_s = 1;
// A host's transfer rate wanders by several percent over tenths of a second. Samples from a shorter
// stretch agree with each other, and not with the next process's.
constexpr double long_transfer_s = 1e-3;
constexpr double transfer_window_s = 0.5;

/// The median time over one window of wall time.
double window_median(const TakeSample& take, Stopwatch& stopwatch) {
  std::vector<double> samples;
  const double end = stopwatch.now() + warm_up_window_s;
  while (samples.empty() || stopwatch.now() < end) samples.push_back(take());
  return median(samples);
}

}  // namespace

bool is_precise(double median_s, double margin_s, bool on_gpu, const Settings& settings) {
  return margin_s <= settings.max_noise * median_s || (on_gpu && margin_s <= gpu_resolution_s);
}

void warm_up(const TakeSample& take, double first_s, Stopwatch& stopwatch,
             const Settings& settings) {
  const bool was_idle = stopwatch.woke_from_idle();
  if (settings.warmup) {
    for (u64 i = 0; i < *settings.warmup; ++i) take();
    return;
  }
  if (first_s > 5 * warm_up_window_s) return;  // the checked run was warm-up enough
  if (!was_idle) {
    take();
    return;
  }
  double previous_s = INFINITY;
  for (int window = 0; window < max_warm_up_windows; ++window) {
    const double current_s = window_median(take, stopwatch);
    if (current_s > 0.99 * previous_s) return;
    previous_s = current_s;
  }
}

Run collect_samples(const TakeSample& take, double first_s, const Result& result, u64 allowance,
                    Stopwatch& stopwatch, const Settings& settings) {
  const bool on_gpu = result.on_gpu();
  const bool transfers = result.asked.timing.includes_copies();
  Run run;
  std::vector<double>& samples = run.samples_s;
  if (!on_gpu && !settings.iterations && !settings.warmup && first_s > long_run_s)
    samples.push_back(first_s);
  const double start = stopwatch.now() - (samples.empty() ? 0 : first_s);
  const auto enough = [&] {
    if (settings.iterations || samples.size() < min_samples_when_slow) return false;
    const double spent_s = stopwatch.now() - start;
    if (spent_s >= settings.max_time_s) return true;
    if (transfers && samples.back() > long_transfer_s && spent_s < transfer_window_s) return false;
    return samples.size() >= min_samples &&
           is_precise(median(samples), median_margin(samples).value_or(INFINITY), on_gpu, settings);
  };
  while (samples.size() < allowance && !enough()) samples.push_back(take());
  run.sampling_s = std::round((stopwatch.now() - start) * 1e6) / 1e6;
  return run;
}

}  // namespace gpubench
