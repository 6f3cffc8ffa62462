// The command reference, as a man page and as docs/commands.md.
#pragma once

#include "cli/command.hpp"

namespace gpubench::cli {

std::string man_page(const std::vector<Command>& commands, const std::string& version);
std::string markdown_reference(const std::vector<Command>& commands);

}  // namespace gpubench::cli
