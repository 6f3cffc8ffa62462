#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "core/errors.hpp"
#include "report/machine_page.hpp"
#include "report/write_json.hpp"

namespace gpubench::cli {
namespace {

int info(const Arguments& arguments, Environment& environment) {
  const Outputs outputs(arguments);
  outputs.protect_results();
  Hardware& hardware = environment.hardware;
  Machine machine = hardware.machine();
  Lines obstacles;
  // With no GPU listed, trying the first one finds out why.
  for (u32 index = 0; index == 0 || index < machine.gpus.size(); ++index) {
    try {
      Stopwatch& stopwatch = hardware.open(index);
      machine.gpus.at(index).timer_floor_s = stopwatch.floor_s();
      machine.gpus.at(index).under_load = stopwatch.telemetry().under_load;
    } catch (const CaseSkipped& skip) {
      obstacles.push_back(
          {(machine.gpus.empty() ? "No GPU: " : "Not usable: ") + std::string(skip.what()) + ".", Tone::warning});
    }
  }
  Document page = machine_page(hardware.tool(), machine);
  page.emplace_back(obstacles);
  outputs.write(
      {.page = [&](size_t /*width*/) { return page; }, .json = [&] { return info_json(hardware.tool(), machine); }});
  return exit_code::fine;
}

}  // namespace

Command info_command() {
  return {.name = "info",
          .summary = "the machine and its GPUs: limits, peaks, driver, timer floor",
          .groups = {output_flags({Format::json, Format::markdown})},
          .examples = {{"info --json -", "the same, for a script"}},
          .run = info};
}

}  // namespace gpubench::cli
