// A comparison as people read it.
#pragma once

#include "analysis/comparison.hpp"
#include "render/document.hpp"

namespace gpubench {

/// What differs between the sides; then, for each side, its cases, means and unmatched cases; then
/// the outcome.
Document compare_page(const Comparison& comparison, size_t width);

/// The same in two parts, for charts to go between: what differs and the means; and the cases.
Document compare_overview(const Comparison& comparison);
Document compare_cases(const Comparison& comparison);

/// The same for a pull-request comment: the outcome comes first, and long tables keep only the rows
/// that matter most.
Document compare_comment(const Comparison& comparison);

/// A sentence for each side, with the count of each verdict, and what to do about the doubtful
/// ones.
Lines compare_outcome(const Comparison& comparison);

/// "new against main".
std::string contrast_title(const Comparison& comparison, const Contrast& contrast);

/// The case, and its GPUs where a side has several: "sum tuned i32 2^26 GPU 0→3".
std::string match_text(const Match& match, const Contrast& contrast);

/// The verdict in its colour, with a question mark on an unconfirmed change.
Text verdict_cell(const Match& match);

}  // namespace gpubench
