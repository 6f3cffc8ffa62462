// A fleet's files, sorted into hosts and their devices.
#pragma once

#include "analysis/fleet.hpp"
#include "analysis/peers.hpp"

namespace gpubench {

/// The model of a GPU that has rows but that the driver never showed.
constexpr const char* unknown_gpu = "unknown GPU";

struct FleetHost {
  std::string name;
  std::vector<const FleetFile*> files;  ///< one or more, each with a report
  std::vector<Observed> devices;

  [[nodiscard]] std::string model_of(const FleetDevice& device) const;
  /// Its GPUs that did not skip every case.
  [[nodiscard]] size_t measured_gpus() const;
  void rename(const std::string& new_name);
};

/// In order of name. Unreadable files belong to none.
std::vector<FleetHost> hosts_of(const std::vector<FleetFile>& files, bool by_label);

}  // namespace gpubench
