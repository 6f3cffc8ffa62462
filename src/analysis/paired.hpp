// Two versions that were sampled in turn. Whatever drifts falls on both samples of a round alike,
// so each round's ratio says far more than the two medians do.
#pragma once

#include <span>

#include "analysis/verdict.hpp"

namespace gpubench {

/// The median of the rounds' ratios, new ÷ old, and the ends of its 95% interval.
struct PairedRatio {
  double ratio = 1;
  double low = 1;
  double high = 1;
  double difference_s = 0;  ///< the median of the rounds' differences, new - old
  size_t rounds = 0;
};

/// Each side has a sample for every round.
PairedRatio paired_ratio(std::span<const double> old_s, std::span<const double> new_s);

/// A change must pass the threshold and a step of the timer, and its interval must leave out 1.
Judgement judge(const PairedRatio& paired, double threshold, double step_s);

}  // namespace gpubench
