#pragma once

#include "cli/command.hpp"

namespace gpubench::cli {

std::string bash_completions(const std::vector<Command>& commands);
std::string zsh_completions(const std::vector<Command>& commands);
std::string fish_completions(const std::vector<Command>& commands);

}  // namespace gpubench::cli
