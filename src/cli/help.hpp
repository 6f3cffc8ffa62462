#pragma once

#include "cli/command.hpp"

namespace gpubench::cli {

constexpr const char* program_summary = "checked GPU and CPU benchmarks for CUDA kernels";

std::string program_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

/// "gpubench compare A B [C...] [FLAGS]"
std::string usage_text(const Command& command);
/// "-n, --size LIST"
std::string flag_text(const Flag& flag);

/// Each exit code and its meaning.
std::vector<std::pair<std::string, std::string>> exit_codes();

}  // namespace gpubench::cli
