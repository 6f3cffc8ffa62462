#include <algorithm>
#include <array>
#include <tuple>

#include "core/formatted.hpp"
#include "core/units.hpp"
#include "report/html/families.hpp"
#include "report/html/row_chart.hpp"

namespace gpubench::html {
namespace {

constexpr size_t most_rungs = 24;

Task ladder_key(const Entry& entry) {
  Task key = contest_of(entry);
  key.asked.memory.reset();
  return key;
}

Entries rungs_of(const Entries& at_one_size) {
  const auto rung = [](const Entry& entry) { return std::pair(entry.asked().memory, rival_of(entry.asked())); };
  Entries rungs;
  for (const Entries& attempts : groups_of(at_one_size, rung)) rungs.push_back(pick_of(attempts));
  // A user's kernels have no order of their own, and go fastest first.
  std::ranges::stable_sort(rungs, {}, [](const Entry& entry) {
    constexpr std::array order{"cpu-scalar", "cpu-simd", "textbook", "cub", "tuned"};
    return std::tuple(entry.asked().memory, std::ranges::find(order, entry.asked().variant) - order.begin(),
                      entry.figures.median_s.value_or(0));
  });
  return rungs;
}

std::string rung_group(const Entry& entry) {
  if (!entry.result->on_gpu()) return "CPU";
  if (!with_copies(entry)) return "GPU, kernel only";
  return formatted("GPU with copies, {} memory", name_of(entry.asked().memory.value_or(Memory::device)));
}

Strip rung_strip(const Source& source, const Entry& entry, const Rate& rate, bool as_bar) {
  Strip strip{.group = rung_group(entry),
              .name = rival_of(entry.asked()),
              .figure = {name_of(entry.result->status), Tone::bad},
              .style = source.palette.of(entry.asked()),
              .tooltip = source.tooltip(entry)};
  if (entry.figures.median_s) strip.figure = {seconds_text(*entry.figures.median_s)};
  if (const auto value = rate.of(entry); value && as_bar) {
    strip.box = {0, *value};
  } else {
    strip.value = value;
  }
  return strip;
}

Chart ladder_chart(const Source& source, const Panel& ladder) {
  const Rate rate(ladder.entries);
  // Copies cost a factor of a hundred, which bars cannot show beside the kernel alone.
  const bool bars = std::ranges::none_of(ladder.entries, with_copies);
  RowChart chart{.title = source.name(ladder.key),
                 .axis = {formatted("throughput ({}{})", rate.unit(), bars ? "" : ", log scale"),
                          bars ? Spacing::linear : Spacing::log10}};
  for (const Entry& entry : std::span(ladder.entries).first(std::min(most_rungs, ladder.entries.size()))) {
    chart.strips.push_back(rung_strip(source, entry, rate, bars));
  }
  if (ladder.entries.size() > most_rungs) {
    chart.notes.push_back(formatted("The first {} of {} rows.", most_rungs, count_text(ladder.entries.size())));
  }
  if (std::ranges::count(ladder.entries, Entry::best, &Entry::standing) > 0) {
    chart.notes.emplace_back("Where launch shapes were swept, the best is shown.");
  }
  // A peak that nothing comes near would only flatten the bars.
  const bool near_peak =
      std::ranges::any_of(ladder.entries, [](const Entry& e) { return e.figures.peak_fraction > 0.2; });
  if (const Gpu* gpu = source.report.machine.gpu(ladder.key.device); gpu != nullptr && near_peak && rate.in_bytes()) {
    const double peak = gpu->peak_bytes_per_s.value_or(0) / 1e9;
    chart.rule = {peak, formatted("peak {} GB/s", rounded_text(peak))};
  }
  return drawn(chart);
}

}  // namespace

std::vector<Panel> ladders_of(const Source& source) {
  Entries attempted = source.all;
  std::erase_if(attempted,
                [](const Entry& entry) { return entry.result->status == Status::skipped || !entry.same_work; });
  const auto merit = [](const Entries& rungs) {
    const auto timed = std::ranges::count_if(rungs, [](const Entry& entry) { return entry.result->timed(); });
    return std::pair(std::min<ptrdiff_t>(timed, 2), rungs.front().asked().size);
  };
  std::vector<Panel> ladders;
  for (Panel& panel : panels_of(attempted, ladder_key)) {
    std::vector<Entries> candidates;
    for (const Entries& at_one_size : by_size(panel.entries)) candidates.push_back(rungs_of(at_one_size));
    const Entries& rungs = *std::ranges::max_element(candidates, {}, merit);
    panel.key.asked.size = rungs.front().asked().size;
    if (merit(rungs).first > 0) ladders.push_back({panel.key, rungs});
  }
  return ladders;
}

Gallery ladder_charts(const Source& source) {
  Gallery gallery("Side by side", "The same job done each way, with its median time. Further right is faster.");
  for (const Panel& ladder : ladders_of(source)) {
    if (ladder.entries.size() > 1) gallery.add([&] { return ladder_chart(source, ladder); });
  }
  return gallery;
}

}  // namespace gpubench::html
