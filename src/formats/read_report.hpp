// Our own results file, read back.
#pragma once

#include <vector>

#include "formats/json_node.hpp"
#include "model/report.hpp"

namespace gpubench {

/// The report in a results file. Fields that it does not know are
/// passed over, and so are the statistics: they are worked out again from the samples.
Report read_report(const JsonNode& root);

/// The file's one document, or each of an array of them.
std::vector<Report> read_reports(const JsonNode& root,
                                 Report (*read)(const JsonNode&) = read_report);

}  // namespace gpubench
