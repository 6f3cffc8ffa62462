#include "measure/case_runner.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/figures.hpp"
#include "analysis/paired.hpp"
#include "analysis/resolution.hpp"
#include "analysis/statistics.hpp"
#include "base/errors.hpp"
#include "base/formatted.hpp"
#include "base/units.hpp"
#include "measure/sampling.hpp"

namespace gpubench {
namespace {

constexpr u64 final_rounds = 15;
constexpr u32 code_copies = 8;  // by chance, all are slower one time in 256

Task problem_key(const Task& task) {
  Task key{{.job = task.asked.job, .timing = {task.asked.timing.memory}}, task.device};
  key.asked.job.params.clear();  // they change what is done to the data, and not the data
  return key;
}

/// Copies and page migration can block the host, which would deadlock behind the gate.
Conditions conditions_of(const Timing& timing) {
  return {.cold = timing.cache == Cache::cold,
          .gated = timing.memory == Memory::device,
          .timer = timing.timer};
}

/// Neither clock resolves less than a nanosecond; the digits beyond it would only swell the file.
double to_nanosecond(double seconds) { return std::round(seconds * 1e9) / 1e9; }

/// Each figure is the mean over the runs.
void add_energy(Result& result, const Energy& last) {
  for (const auto figure : {&Energy::joules_per_run, &Energy::mean_watts, &Energy::idle_watts}) {
    if (!(last.*figure)) continue;
    const double so_far = (result.energy.*figure).value_or(*(last.*figure));
    result.energy.*figure =
        so_far + (*(last.*figure) - so_far) / static_cast<double>(result.runs.size());
  }
}

bool may_fit_in_cache(const Task& task, const Work& work, const Machine& machine) {
  const Gpu* gpu = machine.gpu(task.device);
  const u64 cache_bytes = (gpu != nullptr ? gpu->l2_bytes : machine.cpu.cache_bytes).value_or(0);
  // A cold cache says nothing of writes: a kernel's last ones are still in the cache when it ends.
  const bool cache_helps = task.asked.timing.cache != Cache::cold || work.writes_array;
  return cache_helps && work.working_set_bytes > 0 && work.working_set_bytes < 4 * cache_bytes;
}

}  // namespace

void CaseRunner::add_run(Result& result, Version version) {
  const auto range = hardware_.range(describe(result.asked));
  const Settings& settings = report_.settings;
  const Work work = start(result);
  const BoundCase bound = bind(result, version);
  const auto first_s = checked_run(bound, result);
  if (!first_s) return;
  if (settings.profile) {
    result.runs.push_back({.samples_s = {*first_s}});
    take_notes(result, work);
    return;
  }

  bound.poison();  // so that the second check judges what the timed runs wrote
  const TakeSample take = [&] { return time(bound, conditions_of(result.asked.timing)); };
  warm_up(take, *first_s, *stopwatch_, settings);
  result.runs.push_back(collect_samples(take, *first_s, result, allowance_, *stopwatch_, settings));
  observer_.executed(result, stopwatch_->activities());
  take_notes(result, work);
  if (!passes_check(bound.check, result, "after timing, ")) return;
  if (settings.energy) add_energy(result, stopwatch_->energy(bound));
  passes_on_other_inputs(bound, result);
}

void CaseRunner::run_once(const Task& task) {
  Result unused{task};
  prepare(task);
  checked_run(problem_->bind(task.asked), unused);
}

void CaseRunner::add_paired_run(Result& old, Result& fresh, double threshold) {
  const auto range = hardware_.range(describe(fresh.asked));
  const Settings& settings = report_.settings;
  const Work work = start(fresh);
  old = fresh;
  const BoundCase old_bound = bind(old, Version::old);
  const BoundCase new_bound = bind(fresh, Version::current);
  const auto first_s = checked_run(old_bound, old);
  if (!first_s || !checked_run(new_bound, fresh)) return;

  const Conditions conditions = conditions_of(fresh.asked.timing);
  const TakeSample take_old = [&] { return time(old_bound, conditions); };
  const TakeSample take_new = [&] { return time(new_bound, conditions); };
  warm_up([&] { return take_old() + take_new(); }, *first_s, *stopwatch_, settings);
  const double step_s = fresh.timer_step_s.value_or(0);
  auto [old_run, new_run] =
      collect_rounds(take_old, take_new, threshold, step_s, allowance_, *stopwatch_, settings);
  if (!fresh.on_gpu() &&
      judge(paired_ratio(old_run.samples_s, new_run.samples_s), threshold, step_s).verdict !=
          Verdict::same)
    repeat_on_copies(fresh.asked, old_run.samples_s, new_run.samples_s);

  // The versions share their outputs, so each runs once more for its second check.
  const auto finish = [&](const BoundCase& bound, Result& result, Run& run) {
    bound.poison();
    time(bound, conditions);
    observer_.executed(result, stopwatch_->activities());
    result.runs.push_back(std::move(run));
    return passes_check(bound.check, result, "after timing, ") &&
           passes_on_other_inputs(bound, result);
  };
  if (!finish(old_bound, old, old_run) || !finish(new_bound, fresh, new_run)) return;
  take_notes(fresh, work);
  old.notes = fresh.notes;  // what the card did, it did to both
}

void CaseRunner::repeat_on_copies(const Case& asked, std::vector<double>& old_s,
                                  std::vector<double>& new_s) {
  Settings settings = report_.settings;
  const double affordable = settings.max_time_s / code_copies / (median(old_s) + median(new_s));
  settings.iterations =
      static_cast<u64>(std::clamp(affordable, 1.0, static_cast<double>(old_s.size())));
  old_s = {median(old_s)};
  new_s = {median(new_s)};
  for (u32 copy = 1; copy < code_copies; ++copy) {
    const auto sampler = [&](Version version) {
      TakeSample take = [&, bound = problem_->bind_version(asked, version, copy)] {
        return time(bound, conditions_of(asked.timing));
      };
      take();  // a first call may set things up
      return take;
    };
    const TakeSample take_old = sampler(Version::old);
    const TakeSample take_new = sampler(Version::current);
    const auto [old_run, new_run] =
        collect_rounds(take_old, take_new, 0, 0, *settings.iterations, *stopwatch_, settings);
    old_s.push_back(median(old_run.samples_s));
    new_s.push_back(median(new_run.samples_s));
  }
}

void CaseRunner::hold_final(std::span<Result> finalists) {
  const auto range = hardware_.range("finalists");
  prepare(finalists.front());
  stopwatch_->start_case();
  const double start = stopwatch_->now();
  bool last_round = false;
  for (u64 round = 1; !last_round; ++round) {
    const bool late = stopwatch_->now() - start >= report_.settings.max_time_s;
    last_round = round == final_rounds || (late && round >= min_samples_when_slow);
    for (Result& finalist : finalists) sample_finalist(finalist, last_round);
  }
  // What the card did during the final belongs to the finalists, not to the next case.
  const std::set<Note> notes = stopwatch_->telemetry().notes;
  for (Result& finalist : finalists) {
    if (finalist.timed()) finalist.notes.insert(notes.begin(), notes.end());
  }
}

void CaseRunner::sample_finalist(Result& finalist, bool checked) {
  try {
    prepare(finalist);
    const BoundCase bound = problem_->bind(finalist.asked);
    if (checked) bound.poison();
    time(bound, {.timer = finalist.asked.timing.timer});
    finalist.finalist_samples_s.push_back(time(bound, conditions_of(finalist.asked.timing)));
    if (checked) passes_check(bound.check, finalist, "in the final, ");
  } catch (const CaseSkipped&) {
    throw;
  } catch (const EnvironmentError& error) {
    finalist.reject(Status::failed, std::string("in the final, ") + error.what());
    throw;
  }
}

/// Fills in what is known before anything runs, and readies the problem and the stopwatch.
Work CaseRunner::start(Result& result) {
  const Settings& settings = report_.settings;
  const Benchmark& benchmark = benchmark_named(catalog_, result.asked.job.kernel);
  result.subject = benchmark.subject;
  const Work work = benchmark.work(result, settings);
  result.flops = work.flops;
  result.bytes = work.bytes;
  result.bytes_lower_bound = work.bytes_lower_bound;
  result.working_set_bytes = work.working_set_bytes;

  const Timing& timing = result.asked.timing;
  if (timing.timer == Timer::cupti && timing.memory == Memory::managed)
    throw CaseSkipped("the cupti timer does not see pages migrate; use --timer events");
  prepare(result);
  if (!settings.profile) result.timer_step_s = stopwatch_->step_s(timing.timer);
  result.resolution_s = measured_resolution_s(result);
  stopwatch_->start_case();
  return work;
}

BoundCase CaseRunner::bind(Result& result, Version version) {
  BoundCase bound = problem_->bind_version(result.asked, version, 0);
  result.launch = bound.launch;
  observer_.selected(result, bound.launch, bound.route);
  return bound;
}

/// Returns its seconds, unless the answer was wrong.
std::optional<double> CaseRunner::checked_run(const BoundCase& bound, Result& result) {
  bound.poison();
  // Not gated: a first launch loads its code, which waits for the stream.
  const double seconds = time(bound, {.timer = result.asked.timing.timer});
  return passes_check(bound.check, result, "") ? std::optional(seconds) : std::nullopt;
}

void CaseRunner::prepare(const Task& task) {
  if (problem_key_ != problem_key(task)) problem_.reset();
  stopwatch_ = &hardware_.open(task.device);
  if (problem_ && task.asked.implementation.macros.empty()) return;
  const Benchmark& benchmark = benchmark_named(catalog_, task.asked.job.kernel);
  const Footprint needed = benchmark.work(task, report_.settings).footprint;
  // A macro may ask for longer arrays than there was known to be room for.
  if (problem_ && needed.host_bytes <= problem_footprint_.host_bytes &&
      needed.device_bytes <= problem_footprint_.device_bytes)
    return;
  problem_.reset();
  require_memory(task, needed);
  problem_ = benchmark.prepare(task, report_.settings);
  problem_key_ = problem_key(task);
  problem_footprint_ = needed;
}

void CaseRunner::require_memory(const Task& task, Footprint needed) {
  const Footprint free = hardware_.free_memory(task.device);
  const auto require = [](u64 needed_bytes, u64 free_bytes, std::string_view kind) {
    if (needed_bytes <= free_bytes) return;
    throw CaseSkipped(formatted("needs {} of {} memory, and {} is free", bytes_text(needed_bytes),
                                kind, bytes_text(free_bytes)));
  };
  const Gpu* gpu = report_.machine.gpu(task.device);
  if (gpu != nullptr && gpu->integrated.value_or(false)) {
    // Both come out of one pool, in which a managed array lies only once.
    const bool managed = task.asked.timing.memory == Memory::managed;
    require(managed ? std::max(needed.device_bytes, needed.host_bytes)
                    : needed.device_bytes + needed.host_bytes,
            free.host_bytes, "host and GPU");
    return;
  }
  require(needed.device_bytes, free.device_bytes, "GPU");
  require(needed.host_bytes, free.host_bytes, "host");
}

double CaseRunner::time(const BoundCase& bound, Conditions conditions) {
  observer_.checkpoint();
  try {
    return to_nanosecond(stopwatch_->time(bound, conditions));
  } catch (const GpuLost& failure) {
    throw GpuLost(failure.what() + bound.advice);
  }
}

bool CaseRunner::passes_check(const std::function<Check()>& judge, Result& result,
                              std::string_view when) {
  const auto range = hardware_.range("check");
  const Check check = judge();
  result.answer = check.answer;
  if (check.fault) {
    result.reject(Status::wrong, std::string(when) + *check.fault);
    // The kernel may have damaged the inputs that the next one would be judged on.
    problem_key_ = {};
    return false;
  }
  result.status = check.has_reference && !check.doubt ? Status::ok : Status::unchecked;
  result.reason = check.doubt;
  if (check.untouched) {
    result.notes.insert(Note::untouched);
    result.reason = *check.untouched + (check.doubt ? "; " + *check.doubt : "");
  }
  return true;
}

bool CaseRunner::passes_on_other_inputs(const BoundCase& bound, Result& result) {
  Check other = bound.check_on_other_inputs ? bound.check_on_other_inputs() : Check{};
  return !other.fault ||
         passes_check([&] { return other; }, result,
                      "on other inputs after timing (does it keep an earlier answer?), ");
}

void CaseRunner::take_notes(Result& result, const Work& work) {
  const Settings& settings = report_.settings;
  Telemetry telemetry = stopwatch_->telemetry();
  result.notes.merge(telemetry.notes);
  if (settings.profile && result.on_gpu()) result.notes.insert(Note::ungated);
  if (may_fit_in_cache(result, work, report_.machine)) result.notes.insert(Note::cache_resident);

  result.resolution_s = measured_resolution_s(result);
  const double seconds = median_of(result);
  const auto margin_s = margin_of(result);
  result.notes.erase(Note::noisy);  // an earlier run's verdict gives way to that on all the runs
  if (margin_s && !is_precise(seconds, *margin_s, grain_s(result), settings))
    result.notes.insert(Note::noisy);

  for (Gpu& gpu : report_.machine.gpus) {
    if (gpu.index != result.device) continue;
    gpu.under_load = telemetry.under_load;
    if (!settings.profile) gpu.timer_floor_s = stopwatch_->floor_s(result.asked.timing.timer);
    if (seconds < 3 * gpu.timer_floor_s.value_or(0)) result.notes.insert(Note::timer_floor);
  }
}

}  // namespace gpubench
