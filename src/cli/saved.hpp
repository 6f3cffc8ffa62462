// Finds and reads saved results.
#pragma once

#include "measure/plan.hpp"

namespace gpubench::cli {

enum class EmptyFolder { is_refused, is_passed_over };

struct ResultFiles {
  Strings paths;  ///< no file is here twice
  /// A sentence that names whatever else the folders hold.
  std::optional<std::string> unread;
};

/// Each path itself or, for a folder, the *.json files in it, by name.
ResultFiles result_files(const Strings& paths, EmptyFolder empty_folder = EmptyFolder::is_refused);

std::vector<Report> load_reports(const std::string& file);

/// The report to go on with: the file's, or the fresh one if there is no file yet. Throws an
/// InputError for a file from another machine, another build, other settings or other cases.
Report resumed(const std::string& file, const Report& fresh, const Plan& plan,
               const Catalog& catalog);

/// What a file looks like at a glance. Results that are cut off, compressed or in UTF-16 still
/// count.
enum class Contents { our_results, other_results, other };
Contents contents_of(const std::string& file);

}  // namespace gpubench::cli
