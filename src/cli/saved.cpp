#include "cli/saved.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "host/files.hpp"
#include "report/read_report.hpp"

namespace gpubench::cli {

namespace fs = std::filesystem;

Strings result_files(const std::string& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  Strings files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    const std::string name = lower_case(entry.path().filename().string());
    // Hidden files are drafts, and the ._ files that macOS leaves on shared disks.
    if (name.ends_with(".json") && !name.starts_with('.')) files.push_back(entry.path());
  }
  if (files.empty())
    throw InputError(formatted("{}: {}", path, error ? error.message() : "the folder holds no .json file"));
  std::ranges::sort(files);
  return files;
}

Strings result_files(const Strings& paths) {
  Strings files;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    for (const std::string& file : result_files(path)) {
      std::error_code error;
      const fs::path resolved = fs::canonical(file, error);
      if (error || seen.insert(resolved).second) files.push_back(file);
    }
  }
  return files;
}

JsonNode load_json(const std::string& file) { return JsonNode::parse(host::read_file(file), file); }

std::vector<Report> load_reports(const std::string& file) { return read_reports(load_json(file)); }

}  // namespace gpubench::cli
