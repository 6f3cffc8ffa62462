// Finds and reads saved results.
#pragma once

#include "core/report.hpp"

namespace gpubench::cli {

enum class EmptyFolder { is_refused, is_passed_over };

/// Each path itself or, for a folder, the *.json files in it, by name. No file is given twice.
Strings result_files(const Strings& paths, EmptyFolder empty_folder = EmptyFolder::is_refused);

std::vector<Report> load_reports(const std::string& file);

}  // namespace gpubench::cli
