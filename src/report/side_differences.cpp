#include <algorithm>
#include <map>

#include "core/units.hpp"
#include "report/compare_page.hpp"
#include "report/machine_page.hpp"
#include "report/write_json.hpp"

namespace gpubench {
namespace {

/// Healthy cards differ by a few clock steps from one process to the next.
constexpr double clock_wander = 0.03;

/// Each fact's distinct values on each side. Facts keep the order in which they are first met.
class SideFacts {
 public:
  explicit SideFacts(size_t sides) : sides_(sides) {}

  template <class T, class Write = std::identity>
  void add(size_t side, const std::string& name, const std::optional<T>& value, Write write = {}) {
    const auto [fact, is_new] = values_.try_emplace(name, sides_);
    if (is_new) names_.push_back(name);
    if (value) fact->second[side].insert(write(*value));
  }

  [[nodiscard]] std::vector<SideDifference> differing() const {
    std::vector<SideDifference> found;
    for (const std::string& name : names_) {
      Strings texts;
      for (const auto& values : values_.at(name)) texts.push_back(summary(values));
      if (std::ranges::count(texts, texts[0]) < std::ssize(texts)) found.push_back({name, texts});
    }
    return found;
  }

 private:
  static std::string summary(const std::set<std::string>& values) {
    if (values.size() > 4) return count_text(values.size()) + " different";
    return values.empty() ? "unknown" : join({values.begin(), values.end()}, " / ");
  }

  size_t sides_;
  Strings names_;
  std::map<std::string, std::vector<std::set<std::string>>> values_;
};

std::vector<const Gpu*> timed_gpus(const Report& report) {
  std::set<const Gpu*> gpus;
  for (const Result& result : report.results) {
    if (result.timed()) gpus.insert(report.machine.gpu(result.device));
  }
  gpus.erase(nullptr);
  return {gpus.begin(), gpus.end()};
}

bool clocks_differ(const Comparison& comparison, std::optional<double> UnderLoad::* clock) {
  std::set<double> seen;
  for (const Side& side : comparison.sides) {
    for (const Report& report : side.reports) {
      for (const Gpu* gpu : timed_gpus(report)) {
        if (const auto hertz = gpu->under_load.*clock) seen.insert(*hertz);
      }
    }
  }
  return !seen.empty() && *seen.begin() < *seen.rbegin() * (1 - clock_wander);
}

void add_machine(SideFacts& facts, size_t side, const Report& report, bool sm_clock, bool memory_clock) {
  const auto megahertz = [](double hertz) { return rounded_text(hertz / 1e6) + " MHz"; };
  const auto on_or_off = [](bool on) { return on ? "on" : "off"; };
  const Machine& machine = report.machine;
  facts.add(side, "host", machine.host.empty() ? std::nullopt : std::optional(machine.host));
  for (const Gpu* gpu : timed_gpus(report)) {
    facts.add(side, "GPU", std::optional(gpu->name));
    facts.add(side, "peak bandwidth", gpu->peak_bytes_per_s, [](double b) { return rounded_text(b / 1e9) + " GB/s"; });
    facts.add(side, "power limit", gpu->power_limit_watts, [](double watts) { return rounded_text(watts) + " W"; });
    facts.add(side, "PCIe link", link_text(gpu->under_load.pcie_generation, gpu->under_load.pcie_width));
    if (sm_clock) facts.add(side, "SM clock", gpu->under_load.sm_clock_hz, megahertz);
    if (memory_clock) facts.add(side, "memory clock", gpu->under_load.memory_clock_hz, megahertz);
    facts.add(side, "ECC", gpu->ecc, on_or_off);
    facts.add(side, "MIG", gpu->mig, on_or_off);
  }
  facts.add(side, "driver", machine.driver);
  facts.add(side, "CPU", machine.cpu.name);
  facts.add(side, "CPU threads", machine.cpu.threads, count_text);
  facts.add(side, "vector instructions", machine.cpu.simd);
  facts.add(side, "system", machine.os);
}

/// Every field of the build or of the settings in which some report departs from the first.
template <class T>
void add_fields(SideFacts& facts, const std::vector<Side>& sides, T Report::* part) {
  const T& first = sides[0].reports.at(0).*part;
  std::map<std::string, std::string> varying;  // with the first report's value
  for (const Side& side : sides) {
    for (const Report& report : side.reports) {
      for (const Difference& field : differences(first, report.*part)) varying[field.name] = field.first;
    }
  }
  for (size_t i = 0; i < sides.size(); ++i) {
    for (const Report& report : sides[i].reports) {
      auto values = varying;
      for (const Difference& field : differences(first, report.*part)) values[field.name] = field.second;
      for (const auto& [name, value] : values) facts.add(i, name, std::optional(value));
    }
  }
}

}  // namespace

std::vector<SideDifference> side_differences(const Comparison& comparison) {
  const std::vector<Side>& sides = comparison.sides;
  const bool sm_clock = clocks_differ(comparison, &UnderLoad::sm_clock_hz);
  const bool memory_clock = clocks_differ(comparison, &UnderLoad::memory_clock_hz);
  SideFacts facts(sides.size());
  for (size_t i = 0; i < sides.size(); ++i) {
    for (const Report& report : sides[i].reports) add_machine(facts, i, report, sm_clock, memory_clock);
  }
  for (size_t i = 0; i < sides.size(); ++i) {
    for (const Report& report : sides[i].reports) {
      for (const auto& [name, value] : report.context) {
        // The sides may have been built in different folders.
        facts.add(i, name, std::optional(name == "executable" ? value.substr(value.rfind('/') + 1) : value));
      }
    }
  }
  add_fields(facts, sides, &Report::tool);
  add_fields(facts, sides, &Report::settings);
  return facts.differing();
}

}  // namespace gpubench
