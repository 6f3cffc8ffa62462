#pragma once

#include "cli/command.hpp"

namespace gpubench::cli {

/// Every command, in the order of --help.
std::vector<Command> all_commands(const Catalog& catalog);

// Each is defined, with what it does, in a file of its own.
Command kernel_command(const Kernel& kernel);
Command run_command();
Command suite_command();
Command compare_command();
Command fleet_command();
Command show_command();
Command info_command();
Command completions_command();

/// The whole program: returns its exit code.
int run(const Strings& words, Environment& environment);

}  // namespace gpubench::cli
