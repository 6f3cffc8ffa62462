// Whether reports measured the same thing. A case's name alone does not say so: any two programs
// may each have a `copy`.
#pragma once

#include <span>

#include "model/report.hpp"

namespace gpubench {

/// Throws an InputError, naming both files, if two of the reports have a case of one name but from
/// different code. There is a file for each report.
void require_same_code(std::span<const Report* const> reports, const Strings& files,
                       std::string_view advice);

/// Gives the --args and --shared of all these reports one spelling. Older files have them as they
/// were typed.
void respell_arguments(std::span<Report* const> reports);

/// Whether two reports are of one run, though one of them may have been filtered or resumed.
bool is_same_run(const Report& a, const Report& b);

/// Names the files that were left out because a run agrees with itself, which must confirm nothing.
std::string copies_remark(const Strings& copies);

}  // namespace gpubench
