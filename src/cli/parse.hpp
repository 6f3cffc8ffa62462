#pragma once

#include "cli/command.hpp"

namespace gpubench::cli {

/// Sorts the words that follow a command's name. The other commands only serve to explain a mistake.
Arguments parse(const Strings& words, const Command& command, const std::vector<Command>& others);

}  // namespace gpubench::cli
