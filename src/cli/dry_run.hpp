#pragma once

#include "cli/measurement.hpp"
#include "cli/outputs.hpp"

namespace gpubench::cli {

/// Lists the cases and the memory that each needs. It replaces no file.
int dry_run(const Measurement& measurement, Outputs& outputs);

}  // namespace gpubench::cli
