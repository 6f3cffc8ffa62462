// Every figure that is derived from samples is derived here, for live and for saved results alike.
#pragma once

#include <optional>
#include <vector>

#include "analysis/roofs.hpp"
#include "model/report.hpp"

namespace gpubench {

/// All empty for a result that has no times.
struct Figures {
  std::optional<double> median_s;
  std::optional<double> mean_s;
  std::optional<double> min_s;
  std::optional<double> noise;
  std::optional<double> bytes_per_s;
  std::optional<double> items_per_s;  ///< of `size`, which is only the first of several named sizes
  std::optional<double> flops_per_s;
  std::optional<double> peak_fraction;  ///< of the card's peak memory bandwidth
  std::optional<RoofShare> roof;
  std::optional<CeilingFigure> ceiling;
  bool impossible_rate = false;
  std::optional<double> speedup;  ///< over the report's fastest CPU variant at the same job
  bool speedup_in_doubt = false;  ///< it, or one that might have been faster, waited for cores
  /// Over gpu_baseline() at the same job, where no CPU variant did that job.
  std::optional<double> gpu_speedup;
  std::set<Note> notes;  ///< those of the result's that could change a conclusion
};

/// One for each of the report's results, in their order.
std::vector<Figures> figures_of(const Report& report);

/// The name of the call or kernel that a user's others are set against: the reference if it was
/// run, or else the first. Empty for built-in kernels.
std::string gpu_baseline(const Report& report);

/// Whether a result may have a speed-up and win a sweep. It needs a time, and a check that could
/// tell if it had skipped part of the work.
bool is_ranked(const Result& result);

std::vector<double> run_medians(const Result& result);

/// The median of the runs' medians, of a timed result.
double median_of(const Result& result);

/// Half the width of that median's 95% interval: over the samples of one run, or over the medians
/// of several.
std::optional<double> margin_of(const Result& result);

/// The fraction of the card's peak bandwidth that a run of `seconds` reaches. Empty unless the data
/// was in device memory.
std::optional<double> peak_fraction(const Result& result, double seconds, const Machine& machine);

/// Whether a run of `seconds` would need more bandwidth than the card's memory and L2 cache have.
bool is_impossible_rate(const Result& result, double seconds, const Machine& machine);

/// The key by which a result is matched with its CPU baseline: the job, and the macros, since a
/// macro may change the job.
Case job_of(const Case& asked);

}  // namespace gpubench
