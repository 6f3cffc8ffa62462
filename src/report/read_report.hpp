#pragma once

#include <vector>

#include "core/report.hpp"
#include "report/json_node.hpp"

namespace gpubench {

/// The report in a results file, or each of an array of them. Fields that it does not know are
/// passed over, and so are the statistics: they are worked out again from the samples.
std::vector<Report> read_reports(const JsonNode& root);

}  // namespace gpubench
