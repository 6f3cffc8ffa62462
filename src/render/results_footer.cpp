#include <algorithm>
#include <map>

#include "analysis/figures.hpp"
#include "analysis/findings.hpp"
#include "base/formatted.hpp"
#include "base/units.hpp"
#include "render/program_page.hpp"
#include "render/results_page.hpp"

namespace gpubench {
namespace {

std::string name_in(const Report& report, const Task& task) {
  return report.name_of(without_arguments(task));
}

void add_reasons(Lines& lines, const Report& report, Status status, const char* word) {
  std::map<std::string, Strings> cases_by_reason;
  for (const Result& result : report.results) {
    if (result.status == status && (result.reason || !result.timed()))
      cases_by_reason[result.reason.value_or("no reason recorded")].push_back(
          name_in(report, result));
  }
  for (const auto& [reason, cases] : cases_by_reason) {
    lines.push_back(
        {formatted("{} ({}): {}.", word, some_of(cases, 2), reason),
         status == Status::wrong || status == Status::failed ? Tone::bad : Tone::warning});
  }
}

std::string shape_text(const Result& result) {
  Strings words;
  if (result.asked.launch.block) words.push_back(formatted("block {}", *result.asked.launch.block));
  if (result.asked.launch.grid) words.push_back(formatted("grid {}", *result.asked.launch.grid));
  if (result.asked.launch.blocks_per_sm)
    words.push_back(formatted("{}/SM", *result.asked.launch.blocks_per_sm));
  return words.empty() ? "the default" : join(words, " × ");
}

Text best_shape_line(const Report& report, const BestShape& shape) {
  if (shape.outputs_differ) {
    return {formatted(
                "No best launch for {}: the shapes' outputs differ, so they may not do the same "
                "work. A kernel "
                "with no stride loop needs a grid that covers n; --reference finds those that do.",
                name_in(report, without_launch(*shape.best))),
            Tone::warning};
  }
  Strings tied;
  for (const Result* result : shape.tied) tied.push_back(shape_text(*result));
  return {
      formatted("Best launch for {}: {} at {}{}{}.", name_in(report, without_launch(*shape.best)),
                shape_text(*shape.best), seconds_text(shape.seconds),
                shape.confirmed ? " when the finalists were measured again" : " (unconfirmed)",
                tied.empty() ? "" : "; tied with " + some_of(tied, 6)),
      Tone::strong};
}

Text break_even_line(const Report& report, const BreakEven& even) {
  const std::string verdict =
      !even.size           ? formatted("the CPU is still ahead at the largest size, {}",
                                       size_text(even.last_cpu_win.value_or(0)))
      : !even.last_cpu_win ? formatted("the GPU beats the CPU at every size measured, from {}",
                                       size_text(*even.size))
                           : formatted("the GPU beats the CPU from size {}; the CPU wins at {}",
                                       size_text(*even.size), size_text(*even.last_cpu_win));
  return {formatted("Break-even for {}: {}.", name_in(report, even.series), verdict), Tone::strong};
}

std::string explanation(Note note, const Report& report) {
  switch (note) {
    case Note::cache_resident:
      return "the data is under 4× the last-level cache, so part of the traffic never reaches "
             "memory. Raise --size to "
             "measure memory.";
    case Note::timer_floor: {
      const bool by_cupti = std::ranges::any_of(
          report.results, [](const Result& r) { return r.asked.timing.timer == Timer::cupti; });
      double floor_s = 0;
      for (const Gpu& gpu : report.machine.gpus)
        floor_s = std::max(floor_s, gpu.timer_floor_s.value_or(0));
      return formatted(
          "under 3× what an empty kernel reads{}, so much of this time is the launch itself.{}",
          floor_s > 0 ? " (" + seconds_text(floor_s) + ")" : "",
          by_cupti ? "" : " --timer cupti leaves most of that out.");
    }
    case Note::noisy:
      return formatted("the median is not known to within {:g}%. {}, or quieten the machine.",
                       100 * report.settings.max_noise,
                       report.settings.runs > 1 || report.is_of_program()
                           ? "Raise --runs"
                           : "Take more samples with --iterations");
    case Note::throttled:
      return "the GPU lowered its clocks for power or heat while it was sampled. The samples are "
             "kept.";
    case Note::gpu_busy:
      return "another process was using this GPU, and may have slowed it.";
    case Note::ungated:
      return "the stream was not held while the work was queued (--profile, a profiler or "
             "CUDA_LAUNCH_BLOCKING), so "
             "the host's launch costs are in this time. --timer cupti leaves them out.";
  }
  return "";
}

void add_caveats(Lines& lines, const Report& report) {
  const auto any_timed = [&](auto condition) {
    return std::ranges::any_of(report.results,
                               [&](const Result& r) { return r.timed() && condition(r); });
  };
  const auto only_kernel = [](const Result& r) {
    return r.asked.timing.memory == Memory::device && r.bytes > 0;
  };
  if (any_timed(only_kernel) && !any_timed([](const Result& r) {
        return r.on_gpu() && r.asked.timing.memory != Memory::device;
      })) {
    lines.push_back({formatted("Copies to and from the GPU were not timed{}.",
                               report.results[0].subject.can_time_copies
                                   ? "; --memory pinned or pageable times them"
                                   : "")});
  }
  if (any_timed([](const Result& r) { return r.status == Status::unchecked && !r.reason; })) {
    lines.push_back(
        {"unchecked: nothing says that the answer is right. Name a kernel you trust with "
         "--reference.",
         Tone::warning});
  }
  if (any_timed(
          [&](const Result& r) { return is_impossible_rate(r, median_of(r), report.machine); })) {
    lines.push_back(
        {"? marks an impossible rate: memory cannot deliver that many bytes in this time, so the "
         "kernel does not "
         "use the whole of each array. Give each its true length with --args, like in,out:1,n, and "
         "check that the "
         "launch covers n.",
         Tone::warning});
  }
  if (any_timed([](const Result& r) { return r.bytes_lower_bound; })) {
    lines.push_back(
        {"≥ marks a lower bound, if the kernel uses the whole of each array: one that may be both "
         "read and written "
         "counts once, unless --args calls it inout."});
  }
  const auto metered = std::ranges::find_if(
      report.results, [](const Result& r) { return r.energy.idle_watts.has_value(); });
  if (metered != report.results.end()) {
    lines.push_back(
        {formatted("Energy is the whole card's, over back-to-back runs; idle, it drew {} W.",
                   rounded_text(metered->energy.idle_watts.value_or(0)))});
  } else if (report.settings.energy) {
    lines.push_back(
        {"No energy figures: they need a GPU whose energy counter NVML can read.", Tone::warning});
  }
}

}  // namespace

Lines failure_lines(const Report& report) {
  Lines lines;
  add_reasons(lines, report, Status::wrong, "Wrong");
  add_reasons(lines, report, Status::failed, "Failed");
  return lines;
}

Lines note_lines(const Report& report) {
  std::set<Note> notes;
  for (const Result& result : report.results)
    notes.insert(result.notes.begin(), result.notes.end());
  Lines lines;
  for (const Note note : notes) {
    lines.push_back(
        {formatted("[{}] {}: {}", note_letter(note), name_of(note), explanation(note, report)),
         Tone::faint});
  }
  return lines;
}

Lines finding_lines(const Report& report) {
  if (report.is_of_program()) return program_lines(report);
  Lines lines = failure_lines(report);
  add_reasons(lines, report, Status::skipped, "Skipped");
  add_reasons(lines, report, Status::unchecked, "Unchecked");
  if (!report.complete)
    lines.push_back(
        {"This run did not finish. With its --json file, --resume runs the rest.", Tone::warning});
  for (const BestShape& shape : best_shapes(report))
    lines.push_back(best_shape_line(report, shape));
  // The suite's two sizes are too far apart to locate anything.
  if (!report.settings.suite) {
    for (const BreakEven& even : break_evens(report))
      lines.push_back(break_even_line(report, even));
  }
  add_caveats(lines, report);
  return lines;
}

}  // namespace gpubench
