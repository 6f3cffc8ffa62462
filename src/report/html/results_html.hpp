#pragma once

#include <span>
#include <string>

#include "core/report.hpp"

namespace gpubench::html {

/// For each report: its findings, its charts, its tables, and how to measure it again.
std::string results_html(std::span<const Report> reports);

}  // namespace gpubench::html
