#pragma once

#include <span>
#include <string>

#include "core/kernel.hpp"
#include "core/plan.hpp"
#include "report/json_text.hpp"

namespace gpubench {

/// The results file. Several reports make an array of such documents.
std::string reports_json(std::span<const Report> reports);

/// A row for each result. Several reports get a leading `label` column.
std::string reports_csv(std::span<const Report> reports);

/// What `info` knows.
std::string info_json(const Tool& tool, const Machine& machine);

/// What --dry-run lists. There is a footprint for each task.
std::string plan_json(const Plan& plan, std::span<const Footprint> footprints);
std::string plan_csv(const Plan& plan, std::span<const Footprint> footprints);

/// The case's fields, from `kernel` to `params`.
Json case_fields(const Case& asked);

/// The names of the settings, and of the build's versions, that differ, each with both of its values.
struct Difference {
  std::string name;
  std::string first;
  std::string second;
};
std::vector<Difference> differences(const Settings& first, const Settings& second);
std::vector<Difference> differences(const Tool& first, const Tool& second);

}  // namespace gpubench
