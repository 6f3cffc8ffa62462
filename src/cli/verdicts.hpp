// What `compare` and `run --against` share: the flags that set the threshold, and the outputs.
#pragma once

#include "analysis/comparison.hpp"
#include "cli/outputs.hpp"

namespace gpubench::cli {

struct VerdictOptions {
  std::optional<double> chosen_threshold;
  bool gates = false;

  [[nodiscard]] double threshold() const {
    return chosen_threshold.value_or(Comparison{}.threshold);
  }
};

/// --threshold and --fail-slower.
void add_verdict_flags(Command& command, VerdictOptions& options);

/// Writes every output. Returns whether the comparison fails the gate, if there is one.
bool deliver_comparison(const Comparison& comparison, const VerdictOptions& options,
                        const Outputs& outputs);

}  // namespace gpubench::cli
