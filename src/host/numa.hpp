// Which of the host's memory is near a GPU. A transfer from another socket's memory crosses the
// link between the sockets too, and is slower for no fault of the card's.
#pragma once

#include <optional>
#include <string>

#include "base/integers.hpp"

namespace gpubench::host {

/// The NUMA node of a PCI device such as 0000:3B:00.0. Nothing where all the CPUs are on one node.
std::optional<u32> numa_node_of(const std::string& pci_address, const std::string& sysfs = "/sys");

/// Asks that pages which have not been touched yet come from this node. False if the system
/// refuses, as some containers do, or if numactl has given this process a policy, which stands.
bool place_on_node(void* pages, u64 bytes, u32 node);

}  // namespace gpubench::host
