// The sentences under a table of results: why rows are not ok, which won, and what to doubt.
#include <algorithm>
#include <map>

#include "analysis/figures.hpp"
#include "analysis/findings.hpp"
#include "base/formatted.hpp"
#include "base/groups.hpp"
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
    if (result.status == status && (result.reason || !result.has_run()))
      cases_by_reason[result.reason.value_or("no reason recorded")].push_back(
          name_in(report, result));
  }
  for (const auto& [reason, cases] : cases_by_reason) {
    lines.push_back(
        {formatted("{} ({}): {}{}", word, some_of(cases, 2), reason,
                   reason.ends_with('?') ? "" : "."),
         status == Status::wrong || status == Status::failed ? Tone::bad : Tone::warning});
  }
}

/// A result's launch, in words or as flags.
std::string launch_choice(const Result& result, bool as_flags) {
  const LaunchRequest& launch = result.asked.launch;
  Strings words;
  const char* dashes = as_flags ? "--" : "";
  if (launch.block)
    words.push_back(formatted("{}block {}", dashes, shape_text(*launch.block, launch.block_shape)));
  if (launch.grid) words.push_back(formatted("{}grid {}", dashes, *launch.grid));
  if (launch.blocks_per_sm)
    words.push_back(as_flags ? formatted("--blocks-per-sm {}", *launch.blocks_per_sm)
                             : formatted("{}/SM", *launch.blocks_per_sm));
  return join(words, as_flags ? " " : " × ");
}

/// What sets a result apart from the rest of its sweep.
std::string choice_text(const Result& result, const BestShape& shape) {
  const bool over_macros = shape.sweep.asked.implementation.macros.empty();
  Strings words{over_macros ? describe(result.asked.implementation.macros) : "",
                launch_choice(result, false)};
  std::erase(words, "");
  return words.empty() ? "the default" : join(words, " ");
}

bool is_over_macros(const BestShape& shape) {
  return shape.sweep.asked.implementation != shape.best->asked.implementation;
}

Text advice_on(const BestShape& shape, const Report& report) {
  if (shape.wrong_elsewhere != nullptr) {
    return {formatted("Do not use it: {} was wrong.", name_in(report, *shape.wrong_elsewhere)),
            Tone::bad};
  }
  if (shape.default_launch != nullptr && !is_over_macros(shape)) {
    if (shape.default_launch == shape.best) return {"That is the default."};
    return {formatted("The default, {}, is as good.", launch_choice(*shape.default_launch, false))};
  }
  if (shape.all_tie && is_over_macros(shape)) return {};
  // A built-in kernel chooses its own launch, which may be better than all that were tried.
  if (shape.best->subject.can_time_copies && !shape.tried_default) return {};
  Strings flags;
  for (const auto& [name, value] : shape.best->asked.implementation.macros)
    flags.push_back(shell_command({"-D", name + "=" + value}));
  if (shape.default_launch == nullptr) flags.push_back(launch_choice(*shape.best, true));
  std::erase(flags, "");
  return {"To use it: " + (flags.empty() ? "the default" : join(flags, " "))};
}

void add_best_shape(Lines& lines, const Report& report, const BestShape& shape) {
  Strings tied;
  for (const Result* result : shape.tied) tied.push_back(choice_text(*result, shape));
  lines.push_back(
      {formatted("Best {} for {}: {} at {} ({}){}.",
                 is_over_macros(shape) ? "combination" : "launch", name_in(report, shape.sweep),
                 choice_text(*shape.best, shape), seconds_text(shape.seconds),
                 shape.confirmed ? "measured again" : "unconfirmed",
                 tied.empty() ? "" : "; tied with " + some_of(tied, 3)),
       Tone::strong});
  if (const Text advice = advice_on(shape, report); !advice.text.empty()) lines.push_back(advice);
  if (const Result* faster = shape.passed_over) {
    lines.push_back(
        {formatted("{} took {}, but is unchecked and so cannot win.",
                   describe(faster->asked.implementation.macros), seconds_text(median_of(*faster))),
         Tone::warning});
  }
}

void add_best_shapes(Lines& lines, const Report& report) {
  const std::vector<BestShape> shapes = best_shapes(report);
  std::map<bool, Strings> without_winner;
  for (const BestShape& shape : shapes) {
    if (shape.outputs_differ)
      without_winner[is_over_macros(shape)].push_back(name_in(report, shape.sweep));
  }
  for (const auto& [over_macros, names] : without_winner) {
    lines.push_back(
        {formatted("No best {} for {}: their answers differ, so they may not do the same work.{}",
                   over_macros ? "combination" : "launch", some_of(names, 2),
                   over_macros ? ""
                               : " A kernel with no stride loop needs a grid that covers n; "
                                 "--reference finds those that do."),
         Tone::warning});
  }
  for (const BestShape& shape : shapes) {
    if (!shape.outputs_differ && !shape.is_unaffected) add_best_shape(lines, report, shape);
  }
}

void add_searches(Lines& lines, const Report& report) {
  std::vector<const Result*> searched;
  for (const Result& result : report.results) {
    if (result.combinations) searched.push_back(&result);
  }
  const auto search_of = [](const Result* result) {
    Task search = sweep_of(*result);
    search.asked.job.params.clear();  // one search covers these macros too
    return search;
  };
  for (const auto& tried : groups_of(searched, search_of)) {
    const u64 all = std::max<u64>(tried.back()->combinations.value_or(0), tried.size());
    if (all == 1) continue;
    lines.push_back({formatted(
        "The search for {} tried {} of {} ({}).", name_in(report, search_of(tried[0])),
        count_text(tried.size()), counted(all, "combination"),
        rounded_text(100 * static_cast<double>(tried.size()) / static_cast<double>(all), 2) +
            "%")});
  }
}

Text break_even_line(const Report& report, const BreakEven& even) {
  const auto size_text = [&](u64 size) {
    return even.size_name.empty() ? gpubench::size_text(size)
                                  : sizes_text({.sizes = Sizes{{even.size_name, size}}});
  };
  std::string verdict;
  if (!even.size) {
    verdict =
        "the CPU is still ahead at the largest size, " + size_text(even.last_cpu_win.value_or(0));
  } else if (!even.last_cpu_win) {
    verdict = "the GPU beats the CPU at every size measured, from " + size_text(*even.size);
  } else {
    verdict = formatted("the GPU beats the CPU from {}{}; the CPU wins at {}",
                        even.size_name.empty() ? "size " : "", size_text(*even.size),
                        size_text(*even.last_cpu_win));
  }
  return {
      formatted("Break-even for {}, {} the copies: {}{}.", name_in(report, even.series),
                even.series.asked.timing.includes_copies() ? "counting" : "not counting", verdict,
                even.in_doubt ? " (in doubt: the CPU's threads waited for cores)" : ""),
      even.in_doubt ? Tone::warning : Tone::strong};
}

/// The host's time for each host-bound call, or their range if there are many.
std::string host_paces(const Report& report) {
  std::multimap<double, std::string> calls;
  for (const Result& result : report.results) {
    if (result.notes.contains(Note::host_bound))
      calls.emplace(result.host_s.value_or(0), name_in(report, result));
  }
  if (calls.size() > 2) {
    return formatted("{} to {} a call", seconds_text(calls.begin()->first),
                     seconds_text(calls.rbegin()->first));
  }
  Strings paces;
  for (const auto& [seconds, name] : calls)
    paces.insert(paces.begin(), formatted("{} for {}", seconds_text(seconds), name));
  return listed(paces, "and");
}

std::string explanation(Note note, const Report& report) {
  switch (note) {
    case Note::cache_resident:
      return "the cache flatters this share of peak. Raise --size.";
    case Note::timer_floor: {
      const bool by_cupti = std::ranges::any_of(
          report.results, [](const Result& r) { return r.asked.timing.timer == Timer::cupti; });
      double floor_s = 0;
      for (const Gpu& gpu : report.machine.gpus)
        floor_s = std::max(floor_s, gpu.timer_floor_s.value_or(0));
      return formatted("the launch alone takes {}.{}",
                       floor_s > 0 ? seconds_text(floor_s) : "much of this",
                       by_cupti ? "" : " Try --timer cupti.");
    }
    case Note::noisy:
      return formatted(
          "raise {}, or quieten the machine.",
          report.settings.runs > 1 || report.is_of_program() ? "--runs" : "--iterations");
    case Note::throttled:
      return "the GPU lowered its clocks for power or heat.";
    case Note::gpu_busy:
      return "another process was using this GPU, and may have slowed it.";
    case Note::ungated:
      return "this includes the host's time. --timer cupti leaves that out.";
    case Note::untouched:
      return "most of an output was not written. Does the launch cover it?";
    case Note::cpu_busy:
      return "it waited for free cores. Speed-ups it may flatter have a ?.";
    case Note::host_bound:
      return formatted("a loop runs at the host's pace: {}.", host_paces(report));
    case Note::new_inputs:
      return "faster on inputs it had seen, so each sample had new ones.";
    case Note::profiled:
      return "a profiler was attached, so the time is left to its report.";
    case Note::device_launches:
      return "what this launches from the device is in no row or total.";
  }
  return "";
}

/// States the range of the default inputs, since a bug that only other values would trigger, such
/// as a missing clamp, passes the check.
Text default_ranges_line(const Report& report) {
  const std::vector<DefaultRange>& ranges = report.settings.default_ranges;
  Strings phrases;
  for (const auto& alike :
       groups_of(ranges, [](const DefaultRange& r) { return std::pair(r.low, r.high); })) {
    Strings names;
    for (const DefaultRange& range : alike) names.push_back(range.name);
    phrases.push_back(
        formatted("{:g} to {:g} for {}", alike[0].low, alike[0].high, some_of(names, 4)));
  }
  return {formatted("Inputs tried: {}.", listed(phrases, "and")), Tone::faint};
}

/// States what the `peak` column assumes of the rows that arithmetic binds.
void add_roofs(Lines& lines, const Report& report) {
  std::set<std::string> limits;
  bool impossible = false;
  for (const Result& result : report.results) {
    if (!result.timed() || !result.flops || result.subject.ceiling) continue;
    const auto nearest = nearest_roof(result, median_of(result), report.machine);
    if (!nearest || nearest->roof == Resource::memory) continue;
    limits.insert(formatted("{} arithmetic at {} TFLOP/s", name_of(nearest->roof),
                            rounded_text(nearest->limit / 1e12)));
    impossible |= nearest->is_impossible_arithmetic();
  }
  if (limits.empty()) return;
  lines.push_back(
      {formatted("peak assumes {}.", listed({limits.begin(), limits.end()}, "or")), Tone::faint});
  if (impossible) {
    lines.push_back(
        {"? marks more operations than that arithmetic can do in this time. Either --flops is "
         "too high, or the code converts its inputs to a narrower type.",
         Tone::warning});
  }
}

void add_caveats(Lines& lines, const Report& report) {
  const auto any_timed = [&](auto condition) {
    return std::ranges::any_of(report.results,
                               [&](const Result& r) { return r.timed() && condition(r); });
  };
  const auto only_kernel = [](const Result& r) {
    return r.asked.timing.memory == Memory::device && r.bytes > 0 && !r.subject.ceiling;
  };
  // Copies change nothing between GPU rows, but may decide whether the CPU wins.
  if (any_timed(only_kernel) && any_timed([](const Result& r) { return !r.on_gpu(); }) &&
      !any_timed([](const Result& r) { return r.asked.timing.includes_copies(); })) {
    lines.push_back(
        {formatted("Copies to and from the GPU were not timed{}.",
                   report.results[0].subject.can_time_copies ? "; --memory pinned times them" : ""),
         Tone::faint});
  }
  if (!report.settings.default_ranges.empty() &&
      any_timed([](const Result& r) { return r.status == Status::ok; }))
    lines.push_back(default_ranges_line(report));
  if (any_timed([](const Result& r) { return r.cause == Cause::no_reference && !r.reason; })) {
    lines.push_back(
        {"unchecked: nothing says that the answer is right. Name a kernel you trust with "
         "--reference.",
         Tone::warning});
  }
  if (any_timed(
          [&](const Result& r) { return is_impossible_rate(r, median_of(r), report.machine); })) {
    lines.push_back(
        {"? marks an impossible rate: memory cannot deliver that many bytes in this time, so the "
         "code does not use the whole of each array. Check that the launch covers it all, and "
         "correct the count: with --bytes for a call, and for a kernel with each length in --args, "
         "like in,out:1,n.",
         Tone::warning});
  }
  if (any_timed([](const Result& r) { return r.bytes_lower_bound; })) {
    lines.push_back(
        {"≥ counts an array once where it may be both read and written; --args inout says so.",
         Tone::faint});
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
  for (const Figures& figures : figures_of(report))
    notes.insert(figures.notes.begin(), figures.notes.end());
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
  add_reasons(lines, report, Status::ok, "Partly written");
  if (!report.complete)
    lines.push_back(
        {"This run did not finish. With its --json file, --resume runs the rest.", Tone::warning});
  add_searches(lines, report);
  add_best_shapes(lines, report);
  // The suite's two sizes are too far apart to locate anything.
  if (!report.settings.suite) {
    for (const BreakEven& even : break_evens(report))
      lines.push_back(break_even_line(report, even));
  }
  add_roofs(lines, report);
  add_caveats(lines, report);
  return lines;
}

}  // namespace gpubench
