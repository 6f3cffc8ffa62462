// Turns a plan into results. Every measuring command, --runs and --resume go through here.
#pragma once

#include <string>

#include "measure/hardware.hpp"
#include "measure/plan.hpp"

namespace gpubench {

/// Hears how a run is going. The report is whole and fit to save at each of these calls.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void starting(const Task& /*task*/, size_t /*done*/, size_t /*total*/) {}
  virtual void selected(const Task& /*task*/, const Launch& /*launch*/,
                        const std::string& /*route*/) {}
  /// What one of the task's samples was made of, where the timer can tell.
  virtual void executed(const Task& /*task*/, const std::vector<Activity>& /*activities*/) {}
  virtual void report_changed() {}
  /// Called before each sample. Throws Interrupted to end the run.
  virtual void checkpoint() {}
};

/// A launch that the GPU refused is skipped, unless none of its sweep ran. Then the fault lies in
/// the call and not in a launch shape, and it has failed.
void judge_refusals(Report& report);

/// Gives each task of the plan its run number `run` (from 1), unless the report has it already or
/// holds a wrong or failed result for the task. Marks the report complete after the last run.
/// Throws GpuLost, having recorded the failed case, if the GPU can no longer be used.
void measure(const Plan& plan, u64 run, const Catalog& catalog, Hardware& hardware, Report& report,
             Observer& observer);

}  // namespace gpubench
