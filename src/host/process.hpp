// Other programs, started with no shell.
#pragma once

#include <optional>
#include <string>

#include "base/text.hpp"

namespace gpubench::host {

/// Runs a program from the PATH, with no shell, and waits for it. A pending signal is passed on.
/// Its standard output and error go to the log file, if one is named. Returns its exit code, 128 +
/// n for signal n, or nothing if there is no such program.
std::optional<int> run_program(const Strings& command,
                               const std::optional<std::string>& log = std::nullopt);

/// Has the kernel end this process when its parent ends.
void end_with_parent();

}  // namespace gpubench::host
