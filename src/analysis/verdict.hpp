// Whether two sets of runs of one case differ.
#pragma once

#include <optional>
#include <span>

#include "base/names.hpp"

namespace gpubench {

enum class Verdict { same, faster, slower, inconclusive };
constexpr auto spellings(Verdict) { return std::array{"same", "faster", "slower", "inconclusive"}; }

/// With fewer on a side, even complete separation happens by chance too often to mean anything.
constexpr size_t runs_to_confirm = 4;

struct Judgement {
  Verdict verdict = Verdict::same;
  bool confirmed = false;  ///< there were runs enough for the rank test, and it did not object
  std::optional<double> p_value;  ///< where the rank test was needed
};

/// What two processes may differ by, though their code is the same.
struct Allowance {
  double resolution_s = 0;
  double host_wander = 0;  ///< a fraction; only runs enough for the rank test can see past it
};

/// Whether one time exceeds another by more than both the threshold, a fraction, and the noise.
bool exceeds(double seconds, double other_s, double threshold, double noise_s);

/// Each value is one run's median. Swapping the sides swaps `slower` and `faster`.
Judgement judge(std::span<const double> baseline_s, std::span<const double> candidate_s,
                double threshold, Allowance allowance);

/// The one-sided Mann-Whitney test: the chance that `higher` would rank this far above `lower` if
/// both came from one distribution. A tie counts against the difference. Exact up to 10,000 pairs
/// of values.
double rank_test(std::span<const double> lower, std::span<const double> higher);

}  // namespace gpubench
