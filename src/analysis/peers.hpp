// Which devices of one model are slower than the rest, and what sets them apart.
#pragma once

#include <map>

#include "analysis/fleet.hpp"
#include "analysis/pooled.hpp"

namespace gpubench {

/// A device and everything that was asked of it, before it is judged.
struct Observed {
  FleetDevice device;
  std::map<Case, Pooled> cases;
};

/// The group of those devices, all of one model, that have a time.
PeerGroup judge_peers(const std::string& model, const std::vector<Observed>& devices,
                      double tolerance);

}  // namespace gpubench
