#pragma once

#include <functional>

#include "cli/command.hpp"

namespace gpubench::cli {

/// What a measuring command wants measured.
struct Measurement {
  Catalog catalog;
  Plan plan;
  Settings settings;
  bool demands_gpu = false;
  Strings notices;
  Strings inputs;  ///< files that it has read, besides its operands
};

/// Completes the settings from the flags and plans the cases. It may compile code and use the GPU.
using PlanMeasurement = std::function<Measurement(Settings)>;

/// The rest of every measuring command: --dry-run, --runs, --resume, signals, outputs and the exit code.
int run_measurement(const Arguments& arguments, Hardware& hardware, const PlanMeasurement& plan);

}  // namespace gpubench::cli
