// Medians and their intervals. Times have long tails, so nothing here assumes a distribution.
#pragma once

#include <optional>
#include <span>
#include <utility>

namespace gpubench {

/// Of one value or more.
double median(std::span<const double> values);

/// The ends of the median's 95% interval, from order statistics, so that no distribution is
/// assumed. Under 6 values no interval reaches 95%, and the whole range stands in.
std::pair<double, double> median_interval(std::span<const double> values);

/// Half the width of that interval. One value has none.
std::optional<double> median_margin(std::span<const double> values);

}  // namespace gpubench
