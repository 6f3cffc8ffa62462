#pragma once

#include "core/plan.hpp"

namespace gpubench::cli {

/// The report to go on with: the file's, or the fresh one if there is no file yet. Throws an
/// InputError for a file from another machine, another build, other settings or other cases.
Report resumed(const std::string& file, const Report& fresh, const Plan& plan);

}  // namespace gpubench::cli
