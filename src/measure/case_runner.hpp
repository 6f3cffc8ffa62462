// One case from start to end: bind it, check it, sample it, check it again, and note its doubts.
#pragma once

#include <memory>
#include <span>

#include "measure/runner.hpp"

namespace gpubench {

/// It keeps the last problem, for the tasks that share it.
class CaseRunner {
 public:
  CaseRunner(const Catalog& catalog, Hardware& hardware, Report& report, Observer& observer,
             u64 sample_allowance)
      : catalog_(catalog),
        hardware_(hardware),
        report_(report),
        observer_(observer),
        allowance_(sample_allowance) {}

  /// Adds one run to the result, or rejects it as wrong.
  void add_run(Result& result, Version version = Version::current);

  /// Runs and checks a task, and keeps no result.
  void run_once(const Task& task);

  /// Adds a run to both results, sampled in turn. It stops as soon as it rejects either.
  void add_paired_run(Result& old, Result& fresh, double threshold);

  /// Measures finalists that share a problem again, in turn, so that a drift in the machine falls
  /// on all of them alike. One that raises an error is marked failed before the error is passed on.
  void hold_final(std::span<Result> finalists);

  /// Frees the problem, whose state is unknown after an error.
  void forget_problem() { problem_.reset(); }

 private:
  Work start(Result& result);
  BoundCase bind(Result& result, Version version);
  std::optional<double> checked_run(const BoundCase& bound, Result& result);
  /// The address of a loop can change its time on a CPU by tenths, however often it is sampled. So
  /// a change must show in other copies of both versions too. Leaves a round for each pair of
  /// copies.
  void repeat_on_copies(const Case& asked, std::vector<double>& old_s, std::vector<double>& new_s);
  void prepare(const Task& task);
  void require_memory(const Task& task, Footprint needed);
  double time(const BoundCase& bound, Conditions conditions);
  void sample_finalist(Result& finalist, bool checked);
  bool passes_check(const std::function<Check()>& judge, Result& result, std::string_view when);
  bool passes_on_other_inputs(const BoundCase& bound, Result& result);
  void take_notes(Result& result, const Work& work);

  const Catalog& catalog_;
  Hardware& hardware_;
  Report& report_;
  Observer& observer_;
  u64 allowance_;
  Stopwatch* stopwatch_ = nullptr;
  std::unique_ptr<Problem> problem_;
  Task problem_key_;
  Footprint problem_footprint_;
};

}  // namespace gpubench
