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

namespace {

Strings files_at(const std::string& path, EmptyFolder empty_folder) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  Strings files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    const std::string name = lower_case(entry.path().filename().string());
    // Hidden files are drafts, and the ._ files that macOS leaves on shared disks.
    if (name.ends_with(".json") && !name.starts_with('.')) files.push_back(entry.path());
  }
  if (error) throw InputError(formatted("{}: {}", path, error.message()));
  if (files.empty() && empty_folder == EmptyFolder::is_refused)
    throw InputError(path + ": the folder holds no .json file");
  std::ranges::sort(files);
  return files;
}

}  // namespace

Strings result_files(const Strings& paths, EmptyFolder empty_folder) {
  Strings files;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    for (const std::string& file : files_at(path, empty_folder)) {
      std::error_code error;
      const fs::path resolved = fs::canonical(file, error);
      if (error || seen.insert(resolved).second) files.push_back(file);
    }
  }
  return files;
}

std::vector<Report> load_reports(const std::string& file) {
  return read_reports(JsonNode::parse(host::read_file(file), file));
}

}  // namespace gpubench::cli
