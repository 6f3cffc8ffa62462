// Other programs, started with no shell.
#pragma once

#include <optional>
#include <string>

#include "base/text.hpp"

namespace gpubench::host {

/// How a program's surroundings differ from this process's.
struct Surroundings {
  std::optional<std::string> log;  ///< a file for its standard output and error
  bool output_to_error = false;    ///< its standard output goes where its standard error does
  bool usual_signals = false;      ///< a closed pipe or a file-size limit ends it, as under a shell
  Strings variables;               ///< NAME=VALUE, of names that are not set here
};

struct Ending {
  int start_error = 0;  ///< an errno, if it never started
  int signal = 0;       ///< if one ended it
  int code = 0;
};

/// Runs a program from the PATH, with no shell, and waits for it. A pending signal is passed on.
Ending run_to_end(const Strings& command, const Surroundings& surroundings);

/// The same, with its output in the log file if one is named. Returns its exit code, 128 + n for
/// signal n, or nothing if there is no such program.
std::optional<int> run_program(const Strings& command,
                               const std::optional<std::string>& log = std::nullopt);

/// Has the kernel end this process when its parent ends.
void end_with_parent();

}  // namespace gpubench::host
