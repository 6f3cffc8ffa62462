#pragma once

#include <string>

#include "core/fleet.hpp"

namespace gpubench::html {

/// The outcome, every device against its peers as charts, and the terminal's tables.
std::string fleet_html(const Fleet& fleet);

}  // namespace gpubench::html
