#include "cli/resume.hpp"

#include <filesystem>
#include <set>

#include "cli/saved.hpp"
#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "report/write_json.hpp"

namespace gpubench::cli {
namespace {

std::vector<Difference> machine_differences(const Machine& saved, const Machine& here) {
  const auto gpus = [](const Machine& machine) {
    Strings names;
    for (const Gpu& gpu : machine.gpus) names.push_back(gpu.uuid.value_or(gpu.name));
    return names.empty() ? "none" : join(names, ", ");
  };
  const auto threads = [](const Machine& machine) { return std::to_string(machine.cpu.threads.value_or(0)); };
  std::vector<Difference> found{{"host", saved.host, here.host},
                                {"CPU", saved.cpu.name.value_or("unknown"), here.cpu.name.value_or("unknown")},
                                {"usable threads", threads(saved), threads(here)},
                                {"GPUs", gpus(saved), gpus(here)},
                                {"driver", saved.driver.value_or("none"), here.driver.value_or("none")}};
  std::erase_if(found, [](const Difference& difference) { return difference.first == difference.second; });
  return found;
}

}  // namespace

Report resumed(const std::string& file, const Report& fresh, const Plan& plan) {
  std::error_code missing;
  if (std::filesystem::file_size(file, missing) == 0 || missing) return fresh;
  const auto refuse = [&](const std::string& why) {
    return InputError(
        formatted("--resume: {} {}. Repeat the command that wrote it, or choose another --json file", file, why));
  };
  const auto require_none = [&](const std::vector<Difference>& found, const char* origin) {
    if (found.empty()) return;
    throw refuse(
        formatted("is from {} ({}: {} there, {} here)", origin, found[0].name, found[0].first, found[0].second));
  };

  std::vector<Report> reports = load_reports(file);
  if (reports.size() > 1) throw refuse("holds several reports");
  Report& saved = reports.front();
  require_none(machine_differences(saved.machine, fresh.machine), "another machine");
  require_none(differences(saved.tool, fresh.tool), "another build of gpubench");
  require_none(differences(saved.settings, fresh.settings), "other settings");
  const std::set<Task> planned(plan.begin(), plan.end());
  for (const Result& result : saved.results) {
    if (!planned.contains(result))
      throw refuse(formatted("holds a case that this command does not ask for ({})", describe(result.asked)));
  }
  saved.command = fresh.command;  // which may have grown by more cases
  return std::move(saved);
}

}  // namespace gpubench::cli
