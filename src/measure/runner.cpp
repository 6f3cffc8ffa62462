#include "measure/runner.hpp"

#include <algorithm>
#include <map>

#include "analysis/figures.hpp"
#include "base/errors.hpp"
#include "measure/case_runner.hpp"

namespace gpubench {
namespace {

constexpr size_t max_finalists = 5;

class Runner {
 public:
  Runner(const Plan& plan, u64 run, const Catalog& catalog, Hardware& hardware, Report& report,
         Observer& observer)
      : plan_(plan),
        run_(run),
        report_(report),
        observer_(observer),
        cases_(catalog, hardware, report, observer, sample_allowance(plan, report.settings)) {
    for (size_t i = 0; i < report.results.size(); ++i) positions_[report.results[i]] = i;
    total_ = static_cast<size_t>(
        std::ranges::count_if(plan, [&](const Task& task) { return is_due(task); }));
  }

  void measure_all() {
    const bool last_run = run_ == report_.settings.runs;
    for (auto first = plan_.begin(); first != plan_.end();) {
      const Task shared = without_launch(*first);
      const auto end = std::find_if(first, plan_.end(),
                                    [&](const Task& t) { return without_launch(t) != shared; });
      const std::span sweep(first, end);
      if (std::ranges::any_of(sweep, [&](const Task& task) { return is_due(task); }))
        forget_final(sweep);
      for (const Task& task : sweep) measure_if_due(task);
      if (last_run && shared.on_gpu() && !report_.settings.profile) confirm_best(sweep);
      first = end;
    }
    report_.complete = last_run;
  }

 private:
  [[nodiscard]] Result result_so_far(const Task& task) const {
    const auto position = positions_.find(task);
    return position == positions_.end() ? Result{task} : report_.results[position->second];
  }

  [[nodiscard]] bool is_due(const Task& task) const {
    const Result result = result_so_far(task);
    return result.status != Status::wrong && result.status != Status::failed &&
           result.runs.size() < run_;
  }

  void record(const Result& result) {
    const auto [position, is_new] = positions_.try_emplace(result, report_.results.size());
    (is_new ? report_.results.emplace_back() : report_.results[position->second]) = result;
    observer_.report_changed();
  }

  // It is measured into a copy, so that a save in the middle of a case never sees half of it.
  void measure_if_due(const Task& task) {
    if (!is_due(task)) return;
    observer_.checkpoint();
    observer_.starting(task, done_++, total_);
    Result result = result_so_far(task);
    try {
      cases_.add_run(result);
    } catch (const CaseSkipped& skip) {
      if (!result.timed()) result.reject(Status::skipped, skip.what());  // earlier runs stand
    } catch (const CaseFailed& failure) {
      result.reject(Status::failed, failure.what());
      cases_.forget_problem();
    } catch (const GpuLost& failure) {
      result.reject(Status::failed, failure.what());
      record(result);
      throw;
    }
    record(result);
  }

  /// A final that was held before --resume widened the sweep lacked some of the contenders.
  void forget_final(std::span<const Task> sweep) {
    for (const Task& task : sweep) {
      if (positions_.contains(task)) report_.results[positions_[task]].finalist_samples_s.clear();
    }
  }

  /// The fastest of many noisy medians is partly the luckiest, so the leaders are measured again.
  void confirm_best(std::span<const Task> sweep) {
    std::vector<Result> finalists;
    for (const Task& task : sweep) {
      Result result = result_so_far(task);
      if (!result.finalist_samples_s.empty()) return;  // confirmed before a --resume
      if (result.timed()) finalists.push_back(std::move(result));
    }
    if (finalists.size() < 2) return;
    std::ranges::stable_sort(finalists, {}, median_of);
    finalists.resize(std::min(finalists.size(), max_finalists));
    try {
      cases_.hold_final(finalists);
    } catch (const EnvironmentError& error) {
      // The final is void, and the footer will call the best shape unconfirmed.
      for (const Result& finalist : finalists) {
        if (!finalist.timed()) record(finalist);
      }
      if (dynamic_cast<const GpuLost*>(&error) != nullptr) throw;
      cases_.forget_problem();
      return;
    }
    for (const Result& finalist : finalists) record(finalist);
  }

  const Plan& plan_;
  u64 run_;
  Report& report_;
  Observer& observer_;
  CaseRunner cases_;
  std::map<Task, size_t> positions_;  // in the report
  size_t done_ = 0;
  size_t total_ = 0;
};

}  // namespace

void measure(const Plan& plan, u64 run, const Catalog& catalog, Hardware& hardware, Report& report,
             Observer& observer) {
  report.complete = false;
  Runner(plan, run, catalog, hardware, report, observer).measure_all();
}

}  // namespace gpubench
