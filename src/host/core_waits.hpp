// Whether a team of threads got the cores that it needed.
#pragma once

#include <vector>

#include "base/integers.hpp"

namespace gpubench::host {

/// Watches the first `threads` of OpenMP's threads, from its construction on.
class CoreWaits {
 public:
  explicit CoreWaits(u32 threads);

  /// Whether they outnumber the cores, or one of them has spent over a tenth of the time ready to
  /// run with no core to run on. Time that a hypervisor takes from a virtual core does not show.
  [[nodiscard]] bool starved() const;

 private:
  double start_s_;
  std::vector<double> waited_s_;  // by each thread, before the start
};

}  // namespace gpubench::host
