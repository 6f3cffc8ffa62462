// From values to places along an axis, and the round values to mark on it.
#pragma once

#include <span>
#include <vector>

namespace gpubench::html {

enum class Spacing {
  linear,
  binary,  ///< linear, for counts, with ticks a power of two apart
  log10,
  log2,        ///< for counts
  signed_log,  ///< for small fractions of either sign: linear near 0, logarithmic from about 1%
};

/// Whether such an axis has a place for the value. A log axis has none for 0.
bool drawable(Spacing spacing, double value);

class Scale {
 public:
  /// Spans the drawable values, with a margin. The least lies toward `from`.
  Scale(Spacing spacing, std::span<const double> values, double from, double to);

  /// Reaches further down, by this share of its span.
  void lower(double share) { low_ -= share * (high_ - low_); }

  [[nodiscard]] double operator()(double value) const;
  [[nodiscard]] bool holds(double value) const;

  /// Rising, and no more than about this many.
  [[nodiscard]] std::vector<double> ticks(int most) const;

 private:
  [[nodiscard]] double warped(double value) const;
  [[nodiscard]] std::vector<double> even_ticks(double low, double high, int most) const;
  [[nodiscard]] std::vector<double> power_ticks(double base, int stride,
                                                std::span<const double> multiples) const;

  Spacing spacing_;
  double from_;
  double to_;
  double low_;  // both warped
  double high_;
};

}  // namespace gpubench::html
