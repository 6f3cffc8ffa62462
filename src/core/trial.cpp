#include "core/trial.hpp"

#include <cmath>

#include "core/errors.hpp"
#include "core/figures.hpp"
#include "core/formatted.hpp"
#include "core/sampling.hpp"
#include "core/units.hpp"

namespace gpubench {
namespace {

constexpr u64 final_rounds = 15;

class TimelineRange {
 public:
  TimelineRange(Hardware& hardware, const std::string& name) : hardware_(hardware) { hardware.push_range(name); }
  ~TimelineRange() { hardware_.pop_range(); }
  TimelineRange(const TimelineRange&) = delete;
  TimelineRange& operator=(const TimelineRange&) = delete;

 private:
  Hardware& hardware_;
};

Task problem_key(const Task& task) {
  const Case& asked = task.asked;
  return {{.kernel = asked.kernel, .type = asked.type, .size = asked.size, .memory = asked.memory}, task.device};
}

/// Neither clock resolves less than a nanosecond; the digits beyond it would only swell the file.
double to_nanosecond(double seconds) { return std::round(seconds * 1e9) / 1e9; }

/// Each figure is the mean over the runs.
void add_energy(Result& result, const Energy& last) {
  for (const auto figure : {&Energy::joules_per_run, &Energy::mean_watts, &Energy::idle_watts}) {
    if (!(last.*figure)) continue;
    const double so_far = (result.energy.*figure).value_or(*(last.*figure));
    result.energy.*figure = so_far + (*(last.*figure) - so_far) / static_cast<double>(result.runs.size());
  }
}

bool may_fit_in_cache(const Task& task, const Work& work, const Machine& machine) {
  const Gpu* gpu = machine.gpu(task.device);
  const u64 cache_bytes = (gpu != nullptr ? gpu->l2_bytes : machine.cpu.cache_bytes).value_or(0);
  // A cold cache says nothing of writes: a kernel's last ones are still in the cache when it ends.
  const bool cache_helps = task.asked.cache != Cache::cold || work.writes_array;
  return cache_helps && work.working_set_bytes > 0 && work.working_set_bytes < 4 * cache_bytes;
}

}  // namespace

void Trial::add_run(Result& result) {
  const TimelineRange range(hardware_, describe(result.asked));
  const Settings& settings = report_.settings;
  const Work work = kernel_named(catalog_, result.asked.kernel).work(result, settings);
  result.bytes = work.bytes;
  result.bytes_lower_bound = work.bytes_lower_bound;
  result.working_set_bytes = work.working_set_bytes;

  prepare(result);
  stopwatch_->start_case();
  result.launch = problem_->select(result.asked);
  observer_.selected(result, result.launch, problem_->route());

  problem_->poison();
  const double first_s = untimed_run();
  if (!passes_check(result, "")) return;
  if (settings.profile) {
    result.runs.push_back({.samples_s = {first_s}});
    take_notes(result, work);
    return;
  }

  problem_->poison();  // so that the second check judges what the timed runs wrote
  const TakeSample take = [&] { return sample(result); };
  warm_up(take, first_s, *stopwatch_, settings);
  result.runs.push_back(collect_samples(take, first_s, result, allowance_, *stopwatch_, settings));
  take_notes(result, work);
  if (passes_check(result, "after timing, ") && settings.energy) add_energy(result, stopwatch_->energy(*problem_));
}

void Trial::hold_final(std::span<Result> finalists) {
  const TimelineRange range(hardware_, "finalists");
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

void Trial::sample_finalist(Result& finalist, bool checked) {
  try {
    prepare(finalist);
    problem_->select(finalist.asked);
    if (checked) problem_->poison();
    untimed_run();
    finalist.finalist_samples_s.push_back(sample(finalist));
    if (checked) passes_check(finalist, "in the final, ");
  } catch (const CaseSkipped&) {
    throw;
  } catch (const EnvironmentError& error) {
    finalist.reject(Status::failed, std::string("in the final, ") + error.what());
    throw;
  }
}

void Trial::prepare(const Task& task) {
  if (problem_key_ != problem_key(task)) problem_.reset();
  stopwatch_ = &hardware_.open(task.device);
  if (problem_) return;
  require_memory(task);
  problem_ = kernel_named(catalog_, task.asked.kernel).prepare(task, report_.settings);
  problem_key_ = problem_key(task);
}

void Trial::require_memory(const Task& task) {
  const Footprint needed = kernel_named(catalog_, task.asked.kernel).work(task, report_.settings).footprint;
  const Footprint free = hardware_.free_memory(task.device);
  const auto require = [](u64 needed_bytes, u64 free_bytes, std::string_view kind) {
    if (needed_bytes <= free_bytes) return;
    throw CaseSkipped(
        formatted("needs {} of {} memory, and {} is free", bytes_text(needed_bytes), kind, bytes_text(free_bytes)));
  };
  require(needed.device_bytes, free.device_bytes, "GPU");
  require(needed.host_bytes, free.host_bytes, "host");
}

double Trial::sample(const Task& task) {
  observer_.checkpoint();
  // Copies and page migration can block the host, which would deadlock behind the gate.
  const Conditions conditions{.cold = task.asked.cache == Cache::cold, .gated = task.asked.memory == Memory::device};
  return to_nanosecond(stopwatch_->time(*problem_, conditions));
}

// A kernel's first launch loads its code, which waits for the stream: it must not be gated.
double Trial::untimed_run() {
  observer_.checkpoint();
  return to_nanosecond(stopwatch_->time(*problem_, {}));
}

bool Trial::passes_check(Result& result, std::string_view when) {
  const TimelineRange range(hardware_, "check");
  const Check check = problem_->check();
  result.answer = check.answer;
  if (check.fault) {
    result.reject(Status::wrong, std::string(when) + *check.fault);
    forget_problem();  // the kernel may have damaged the inputs that the next one would be judged on
    return false;
  }
  result.status = check.has_reference && !check.doubt ? Status::ok : Status::unchecked;
  result.reason = check.doubt;
  return true;
}

void Trial::take_notes(Result& result, const Work& work) {
  const Settings& settings = report_.settings;
  Telemetry telemetry = stopwatch_->telemetry();
  result.notes.merge(telemetry.notes);
  if (settings.profile && result.on_gpu()) result.notes.insert(Note::ungated);
  if (may_fit_in_cache(result, work, report_.machine)) result.notes.insert(Note::cache_resident);

  const double seconds = median_of(result);
  const auto margin_s = margin_of(result);
  result.notes.erase(Note::noisy);  // an earlier run's verdict gives way to that on all the runs
  if (margin_s && !is_precise(seconds, *margin_s, result.on_gpu(), settings)) result.notes.insert(Note::noisy);

  for (Gpu& gpu : report_.machine.gpus) {
    if (gpu.index != result.device) continue;
    gpu.under_load = telemetry.under_load;
    if (!settings.profile) gpu.timer_floor_s = stopwatch_->floor_s();
    if (seconds < 3 * gpu.timer_floor_s.value_or(0)) result.notes.insert(Note::timer_floor);
  }
}

}  // namespace gpubench
