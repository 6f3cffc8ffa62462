// Finds and reads saved results.
#pragma once

#include "core/report.hpp"
#include "report/json_node.hpp"

namespace gpubench::cli {

/// The path itself or, for a folder, the *.json files in it, by name. A folder with none is an InputError.
Strings result_files(const std::string& path);

/// The files of each of several paths, each file once.
Strings result_files(const Strings& paths);

JsonNode load_json(const std::string& file);

std::vector<Report> load_reports(const std::string& file);

}  // namespace gpubench::cli
