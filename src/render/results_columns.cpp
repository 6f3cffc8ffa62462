// How each column of a table of results gets its cells.
#include "render/results_columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/formatted.hpp"
#include "base/units.hpp"
#include "render/explanations.hpp"
#include "render/results_page.hpp"

namespace gpubench {
namespace {

using std::string;

template <class Enum>
string name_if(std::optional<Enum> value) {
  return value ? name_of(*value) : "";
}

string kernel_of(const Result& r) { return r.asked.job.kernel; }
string type_of(const Result& r) { return name_if(r.asked.job.type); }
string variant_of(const Result& r) { return r.asked.implementation.variant; }
string timer_of(const Result& r) { return r.on_gpu() ? name_of(r.asked.timing.timer) : ""; }
string params_of(const Result& r) { return describe(r.asked.job.params); }
string macros_of(const Result& r) { return describe(r.asked.implementation.macros); }

string argument_flags(const Result& r) {
  Strings flags;
  for (const auto& [name, value] : r.asked.implementation.arguments)
    flags.push_back(formatted("--{} {}", name, value));
  return join(flags, " ");
}

constexpr std::array all_facets{
    Facet{"kernel", Align::left, true, kernel_of, kernel_of},
    Facet{"GPU", Align::right, true,
          [](const Result& r) { return r.device ? std::to_string(*r.device) : ""; },
          [](const Result& r) { return formatted("GPU {}", r.device.value_or(0)); }, Facet::device},
    Facet{"type", Align::left, true, type_of, type_of},
    Facet{"memory", Align::left, true,
          [](const Result& r) { return name_if(r.asked.timing.memory); },
          [](const Result& r) { return name_if(r.asked.timing.memory) + " memory"; }},
    Facet{"cache", Align::left, true, [](const Result& r) { return name_if(r.asked.timing.cache); },
          [](const Result& r) { return name_if(r.asked.timing.cache) + " cache"; }},
    Facet{"timer", Align::left, true, timer_of,
          [](const Result& r) { return string(timer_of(r) == "cupti" ? "cupti timer" : ""); }},
    Facet{"params", Align::left, true, params_of, params_of, Facet::params},
    Facet{"params", Align::left, false, macros_of, macros_of, Facet::params},
    Facet{"arguments", Align::left, true, argument_flags, argument_flags},
    Facet{"size", Align::right, true, [](const Result& r) { return sizes_text(r.asked.job); },
          [](const Result& r) {
            const Job& job = r.asked.job;
            if (job.sizes) return sizes_text(job);
            return sizes_text(job) + " " + r.subject.unit + (job.size == 1 ? "" : "s");
          },
          Facet::size},
    Facet{"variant", Align::left, false, variant_of, variant_of},
};

/// A column of one optional number.
template <class Get, class Write>
Measure number(const string& heading, Get get, Write write, Priority priority = Priority::high) {
  return {{heading, Align::right},
          [get, write = std::move(write)](const Row& row) {
            const auto value = get(row);
            return Text{value ? write(*value) : ""};
          },
          priority};
}

auto figure(std::optional<double> Figures::* field) {
  return [=](const Row& row) { return row.figures.*field; };
}

template <class T>
auto launched(std::optional<T> Launch::* field) {
  return [=](const Row& row) { return row.result->launch.*field; };
}

auto energy(std::optional<double> Energy::* field) {
  return [=](const Row& row) { return row.result->energy.*field; };
}

string billions(double value) { return rounded_text(value / 1e9); }

/// A row that never ran shows the shape that it was asked for.
Text launch_cell(const Row& row) {
  const Case& asked = row.result->asked;
  if (string used = launch_text(row.result->launch); !used.empty()) return {std::move(used)};
  if (!asked.launch.block && !asked.launch.grid && !asked.launch.blocks_per_sm) return {};
  if (asked.launch.block && !asked.launch.grid && !asked.launch.blocks_per_sm)
    return {"block " + shape_text(*asked.launch.block, asked.launch.block_shape)};
  string grid = "?";
  if (asked.launch.blocks_per_sm) grid = formatted("{}/SM", *asked.launch.blocks_per_sm);
  if (asked.launch.grid) grid = std::to_string(*asked.launch.grid);
  const string block =
      asked.launch.block ? shape_text(*asked.launch.block, asked.launch.block_shape) : "?";
  return {grid + "×" + block, Tone::faint};
}

Text median_cell(const Row& row) {
  if (!row.figures.median_s) return {};
  const string text = seconds_text(*row.figures.median_s);
  return {text.ends_with(" s") ? text + " " : text};  // keeps the digits in line with ms and µs
}

Text bandwidth_cell(const Row& row) {
  if (!row.figures.bytes_per_s) return {};
  return {(row.result->bytes_lower_bound ? "≥" : "") + billions(*row.figures.bytes_per_s)};
}

/// A row with a count of operations has two limits, so it names the nearer.
Text peak_cell(const Row& row) {
  const std::optional<RoofShare>& nearest = row.figures.roof;
  if (!nearest) return {};
  const bool impossible = row.figures.impossible_rate || nearest->is_impossible_arithmetic();
  string text = percent_text(nearest->fraction, 0) + (impossible ? "?" : "");
  if (row.result->flops) text += " " + roof_label(nearest->roof);
  return {text, impossible ? Tone::warning : Tone::plain};
}

std::optional<double> relative_error(const Row& row) { return row.result->answer.relative_error; }

/// True of every row in a sweep of one CPU function's macros, where a column of 1.00× would read as
/// a tie.
bool has_no_other_baseline(const Row& row) {
  if (row.figures.gpu_speedup) return false;
  return !row.figures.speedup || (!row.result->on_gpu() && row.figures.speedup == 1);
}

Text speedup_cell(const Row& row) {
  if (const auto ratio = row.figures.gpu_speedup) return {ratio_text(*ratio)};
  if (!row.figures.speedup) return {};
  const string ratio = ratio_text(*row.figures.speedup);
  return row.figures.speedup_in_doubt ? Text{ratio + "?", Tone::warning} : Text{ratio};
}

bool is_bound_by_arithmetic(const Row& row) {
  return row.result->flops && (!row.figures.roof || row.figures.roof->roof != Resource::memory);
}

Measure flops_column(std::span<const Row> rows) {
  double most = 0;
  for (const Row& row : rows) most = std::max(most, row.figures.flops_per_s.value_or(0));
  const FlopsUnit unit(most);
  return number(unit.name, figure(&Figures::flops_per_s),
                [unit](double rate) { return rounded_text(rate / unit.size); });
}

std::vector<Measure> resource_columns() {
  return {number("regs", launched(&Launch::registers), count_text),
          number("shared", launched(&Launch::shared_bytes), bytes_text),
          number("spills", launched(&Launch::local_bytes), bytes_text),
          number("occ.", launched(&Launch::occupancy),
                 [](double share) { return percent_text(share, 0); })};
}

std::vector<Measure> estimate_columns(const string& unit, const Constant& exact) {
  const auto estimate = [](const Row& row) { return row.result->answer.value; };
  return {number("G" + unit + "s/s", figure(&Figures::items_per_s), billions),
          number(
              "estimate", estimate, [](double value) { return formatted("{:.9f}", value); },
              Priority::low),
          number("from " + exact.name, estimate,
                 [=](double value) { return formatted("{:.1e}", std::abs(value - exact.value)); })};
}

}  // namespace

std::vector<Row> rows_of(const Report& report) {
  const std::vector<Figures> figures = figures_of(report);
  std::vector<Row> rows;
  for (size_t i = 0; i < figures.size(); ++i) rows.push_back({&report.results[i], figures[i]});
  return rows;
}

Text check_cell(const Row& row) {
  constexpr std::array tones{Tone::good, Tone::warning, Tone::bad, Tone::faint, Tone::bad};
  const Result& result = *row.result;
  return {name_of(result.status) + note_marks(row.figures.notes),
          tones.at(static_cast<size_t>(result.status))};
}

string roof_label(Resource roof) { return roof == Resource::memory ? "mem" : name_of(roof); }

string noise_text(double noise) { return "±" + percent_text(noise, noise < 0.0995 ? 1 : 0); }

std::span<const Facet> facets() { return all_facets; }

std::vector<Measure> measures(std::span<const Row> rows) {
  std::vector<Measure> list{{{"launch", Align::right}, launch_cell}};
  const auto append = [&](std::vector<Measure> more) {
    std::ranges::move(more, std::back_inserter(list));
  };
  const Subject& subject = rows.front().result->subject;
  if (subject.lists_resources) append(resource_columns());
  append(kernel_columns(rows));
  append({{{"median", Align::right}, median_cell},
          number("noise", figure(&Figures::noise), noise_text)});
  if (subject.estimates) append(estimate_columns(subject.unit, *subject.estimates));
  append({flops_column(rows),
          {{"GB/s", Align::right},
           bandwidth_cell,
           std::ranges::all_of(rows, is_bound_by_arithmetic) ? Priority::low : Priority::high},
          {{"peak", Align::right}, peak_cell}});
  if (!std::ranges::all_of(rows, has_no_other_baseline))
    append({{{"speed-up", Align::right}, speedup_cell}});
  append({number("J/run", energy(&Energy::joules_per_run),
                 [](double joules) { return formatted("{:.3g}", joules); }),
          number("watts", energy(&Energy::mean_watts),
                 [](double watts) { return rounded_text(watts); })});
  if (std::ranges::any_of(rows, [](const Row& row) { return relative_error(row) > 0; }))
    append({number("error", relative_error, error_text)});
  append({{{"check"}, check_cell}});
  return list;
}

}  // namespace gpubench
