// Reads one card's state through NVML. The library is loaded at run time and may be missing or
// answer only in part: what it does not say is empty. Nothing here changes a setting.
#pragma once

#include <optional>
#include <string>

#include "model/machine.hpp"

namespace gpubench::gpu {

class Nvml {
 public:
  /// NVML numbers cards in its own order, so a card is found by its PCI address.
  explicit Nvml(const std::string& pci);

  static std::optional<std::string> driver_version();

  /// Fills in the power limit, the highest clock, the link's limits and MIG.
  void describe(Gpu& gpu) const;
  [[nodiscard]] UnderLoad under_load() const;
  [[nodiscard]] bool is_throttled() const;
  /// Whether a process besides this one computes on the card.
  [[nodiscard]] bool is_shared() const;
  /// A counter that moves about every 100 ms.
  [[nodiscard]] std::optional<double> energy_joules() const;

 private:
  [[nodiscard]] std::optional<bool> mig() const;

  void* card_ = nullptr;
};

}  // namespace gpubench::gpu
