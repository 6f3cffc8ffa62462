#pragma once

#include <string>

#include "core/comparison.hpp"

namespace gpubench::html {

/// The outcome, each side's ratios to the baseline as charts, and the terminal's tables.
std::string compare_html(const Comparison& comparison);

}  // namespace gpubench::html
