// Fills and compares arrays whose element type is only known at run time. All of it runs on the
// current GPU's stream.
#pragma once

#include <optional>

#include "core/element_type.hpp"

namespace gpubench::user {

/// A stretch of scalars on the GPU.
struct Scalars {
  void* data;
  Type type;
  u64 count;
};

/// What an array holds before a launch: zeros, or the random sequence with this key. Floating-point
/// values lie in [1, 2); integers run from 1 to 255, or to 127 in an i8.
using Pattern = std::optional<u64>;

void fill(Scalars scalars, Pattern pattern);

struct Survey {
  static constexpr u64 none = UINT64_MAX;
  u64 first_difference = none;
  double sum = 0;
  double magnitude = 0;  ///< the sum of the finite absolute values
};

/// Looks for a scalar that is no longer the pattern's.
Survey survey_against_pattern(Scalars scalars, Pattern pattern);

/// Looks for a scalar further from the expected one than `relative` × max(|expected|, `floor`).
/// Integers must be equal, and NaN never passes.
Survey survey_against(Scalars scalars, const void* expected, double relative, double floor);

double scalar_at(Scalars scalars, u64 index);

}  // namespace gpubench::user
