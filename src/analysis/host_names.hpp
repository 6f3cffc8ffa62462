// Lists of hosts, and when two spellings of a name mean one machine.
#pragma once

#include <optional>
#include <string_view>

#include "base/text.hpp"

namespace gpubench {

/// Whether a shell script can pass the name to scontrol or ssh as it is, and mean one machine.
bool is_plain_host_name(std::string_view name);

/// The name in lower case and without a final dot: equal for two spellings of one name.
std::string host_key(std::string_view name);

/// The hosts of a file that has one a line, each once. Blank lines and # comments are passed over.
/// Throws an InputError that names the file, the line and the cause.
Strings parse_host_list(std::string_view text, const std::string& file);

/// For each expected name, its place among the hosts, if it has one. A short name and a fully
/// qualified one match. Throws an InputError where that could mean two different machines.
std::vector<std::optional<size_t>> find_hosts(const Strings& expected, const Strings& hosts);

}  // namespace gpubench
