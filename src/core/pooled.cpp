#include "core/pooled.hpp"

#include <algorithm>
#include <array>

#include "core/figures.hpp"
#include "core/statistics.hpp"

namespace gpubench {

Pooled pool(const std::vector<Sighting>& sightings) {
  constexpr std::array gravest_first{Status::wrong, Status::failed, Status::unchecked, Status::ok, Status::skipped};
  const Sighting& gravest = *std::ranges::min_element(
      sightings, {}, [&](const Sighting& s) { return std::ranges::find(gravest_first, s.result->status); });
  const Result& result = *gravest.result;
  Pooled pooled{.device = result.device, .status = result.status, .reason = result.reason};
  if (!result.timed()) return pooled;

  for (const Sighting& sighting : sightings) {
    std::ranges::copy(run_medians(*sighting.result), std::back_inserter(pooled.runs_s));
    pooled.notes.insert(sighting.result->notes.begin(), sighting.result->notes.end());
    if (!sighting.result->timed()) pooled.partly_skipped = sighting.result->reason.value_or("no reason recorded");
  }
  pooled.median_s = median(pooled.runs_s);
  const std::vector<double>& spread_s = pooled.runs_s.size() == 1 ? result.runs[0].samples_s : pooled.runs_s;
  pooled.margin_s = pooled.median_s - median_interval(spread_s).first;
  pooled.peak_fraction = peak_fraction(result, pooled.median_s, *gravest.machine);
  return pooled;
}

}  // namespace gpubench
