// Measures two versions of the same code side by side, for `run NEW --against OLD`.
#pragma once

#include "measure/runner.hpp"

namespace gpubench {

/// Gives each task of the plan a result in both reports, from one process that samples the versions
/// in turn until their ratio is known well enough to judge by `threshold`. Where one version is
/// wrong or cannot run, the other is measured alone. Throws GpuLost as measure() does.
void measure_against(const Plan& plan, double threshold, const Catalog& catalog, Hardware& hardware,
                     Report& old_report, Report& new_report, Observer& observer);

}  // namespace gpubench
