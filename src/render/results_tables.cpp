// Lays results out as tables that fit a width: which parts of the case are columns, and which go
// in the heading.
#include <algorithm>
#include <cmath>
#include <set>

#include "base/formatted.hpp"
#include "base/groups.hpp"
#include "base/units.hpp"
#include "render/ceilings_table.hpp"
#include "render/program_page.hpp"
#include "render/results_columns.hpp"
#include "render/results_page.hpp"

namespace gpubench {
namespace {

using Rows = std::vector<Row>;

constexpr size_t narrowest_bar = 5;
constexpr size_t widest_bar = 16;
constexpr double linear_span = 100;  // beyond this, the slower rows' bars would all be slivers

/// Empty cells do not count: a CPU row has no memory kind, and that does not make the memory kind
/// vary. Empty params do count, since they mean the defaults.
bool varies(const Facet& facet, const Rows& rows) {
  std::set<std::string> values;
  for (const Row& row : rows) values.insert(facet.cell(*row.result));
  if (facet.kind != Facet::params) values.erase("");
  return values.size() > 1;
}

/// The named sizes that all the rows share, or else the rest of them, as a job of their own.
Job sizes_of(const Result& result, const Rows& rows, bool shared) {
  Sizes sizes = *result.asked.job.sizes;
  std::erase_if(sizes, [&](const auto& size) {
    return shared != std::ranges::all_of(rows, [&](const Row& row) {
             const auto& others = row.result->asked.job.sizes;
             return others && others->contains(size.first) && others->at(size.first) == size.second;
           });
  });
  return {.sizes = sizes};
}

bool has_named_sizes(const Facet& facet, const Result& result) {
  return facet.kind == Facet::size && result.asked.job.sizes;
}

/// Names the CPU call that the speed-ups are over, if there are any but its own.
std::string cpu_baseline_phrase(const Rows& rows) {
  std::set<std::string> names;
  bool has_others = false;
  for (const Row& row : rows) {
    if (!row.figures.speedup) continue;
    const bool is_baseline = !row.result->on_gpu() && row.figures.speedup == 1;
    if (is_baseline) names.insert(row.result->asked.implementation.variant);
    has_others |= !is_baseline;
  }
  if (!has_others) return "";
  return "speed-up over " + (names.size() == 1 ? *names.begin() : "the fastest CPU call");
}

std::string heading_of(const Rows& rows, const Report& report) {
  Strings phrases;
  for (const Facet& facet : facets()) {
    const auto row =
        std::ranges::find_if(rows, [&](const Row& r) { return !facet.cell(*r.result).empty(); });
    const bool only_gpu = facet.kind == Facet::device && report.machine.gpus.size() < 2;
    if (row == rows.end() || only_gpu) continue;
    if (has_named_sizes(facet, *row->result)) {
      phrases.push_back(sizes_text(sizes_of(*row->result, rows, true)));
    } else if (!varies(facet, rows)) {
      phrases.push_back(facet.phrase(*row->result));
    }
  }
  std::set<std::string> values;
  for (const Row& row : rows) {
    const std::optional<double>& value = row.result->answer.value;
    if (row.result->timed()) values.insert(value ? formatted("value {:.14g}", *value) : "");
  }
  // The value is for whoever asked for one built-in kernel. A user's is only a sum of outputs.
  if (values.size() == 1 && !report.settings.source && !report.settings.suite)
    phrases.push_back(*values.begin());
  if (std::ranges::any_of(rows, [](auto& row) { return row.figures.gpu_speedup > 0; }))
    phrases.push_back("speed-up over " + gpu_baseline(report));
  if (report.settings.source) phrases.push_back(cpu_baseline_phrase(rows));
  // A file often has the name of its only call.
  if (!phrases.empty())
    phrases.erase(std::remove(phrases.begin() + 1, phrases.end(), phrases[0]), phrases.end());
  std::erase(phrases, "");
  return join(phrases, " · ");
}

void add_column(Table& table, const Rows& rows, const Measure& measure) {
  std::vector<Text> cells;
  for (const Row& row : rows) cells.push_back(measure.cell(row));
  if (std::ranges::all_of(cells, [](const Text& cell) { return cell.text.empty(); })) return;
  table.columns.push_back(measure.column);
  for (size_t i = 0; i < cells.size(); ++i) table.rows[i].push_back(std::move(cells[i]));
}

Table table_of(const Rows& rows, Priority least) {
  Table table{.rows = std::vector<std::vector<Text>>(rows.size())};
  for (const Facet& facet : facets()) {
    if (!varies(facet, rows)) continue;
    add_column(table, rows, {{facet.heading, facet.align}, [&](const Row& row) {
                               return Text{has_named_sizes(facet, *row.result)
                                               ? sizes_text(sizes_of(*row.result, rows, false))
                                               : facet.cell(*row.result)};
                             }});
  }
  for (const Measure& measure : measures(rows)) {
    if (measure.priority >= least) add_column(table, rows, measure);
  }
  return table;
}

std::string bar_text(double fraction, size_t width) {
  constexpr std::array eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto length =
      static_cast<size_t>(std::max(1.0, std::round(fraction * static_cast<double>(8 * width))));
  std::string bar;
  for (size_t i = 0; i < length / 8; ++i) bar += "█";
  return bar + eighths.at(length % 8);
}

/// The rate that a row's bar shows. Items per second would count only the first of several sizes.
std::optional<double> speed_of(const Row& row) {
  const Figures& figures = row.figures;
  if (figures.flops_per_s) return figures.flops_per_s;
  return row.result->asked.job.sizes ? figures.bytes_per_s : figures.items_per_s;
}

/// Where a variant has several rows, a bar of each row's throughput shows the sweep's shape.
void add_bars(Table& table, const Rows& rows, size_t width) {
  const size_t room = width - std::min(width, table_width(table) + 2);
  const auto variant = [](const Row& row) { return row.result->asked.implementation.variant; };
  if (room < narrowest_bar || groups_of(rows, variant).size() == rows.size()) return;
  std::set<double> rates;
  for (const Row& row : rows) {
    if (const auto rate = speed_of(row)) rates.insert(*rate);
  }
  if (rates.empty()) return;
  const double most = *rates.rbegin();
  const double least = *rates.begin();
  const bool logarithmic = most > linear_span * least;
  const auto share = [&](double rate) {
    return logarithmic ? std::log(rate / least) / std::log(most / least) : rate / most;
  };
  const char* heading = "speed";
  if (logarithmic) heading = room < 9 ? "log" : "log speed";
  add_column(table, rows, {{heading}, [&](const Row& row) {
                             const auto rate = speed_of(row);
                             return Text{
                                 rate ? bar_text(share(*rate), std::min(room, widest_bar)) : "",
                                 Tone::faint};
                           }});
}

/// CPU rows have no GPU, memory kind or cache state. They stay with the first part, near the
/// speed-ups that refer to them.
std::vector<Rows> parts_of(const Rows& rows, const Facet& facet) {
  const auto first =
      std::ranges::find_if(rows, [&](const Row& row) { return !facet.cell(*row.result).empty(); });
  return groups_of(rows, [&](const Row& row) {
    const std::string cell = facet.cell(*row.result);
    return cell.empty() && facet.kind != Facet::params ? facet.cell(*first->result) : cell;
  });
}

void add_tables(std::vector<Table>& tables, const Rows& rows, const Report& report, size_t width) {
  Table table = table_of(rows, Priority::low);
  if (table_width(table) > width) table = table_of(rows, Priority::middle);
  const auto outer = std::ranges::find_if(
      facets(), [&](const Facet& f) { return f.can_split && varies(f, rows); });
  if (outer != facets().end() && table_width(table) > width) {
    for (const Rows& part : parts_of(rows, *outer)) add_tables(tables, part, report, width);
    return;
  }
  if (table_width(table) > width) table = table_of(rows, Priority::high);
  table.heading = heading_of(rows, report);
  if (!report.settings.suite) add_bars(table, rows, width);
  tables.push_back(fitted(std::move(table), width));
}

/// Keeps only the fastest rows of each long sweep. Returns how many rows it dropped.
size_t keep_leaders(Rows& rows) {
  constexpr size_t longest_whole_sweep = 40;
  constexpr size_t leaders = 10;
  Rows kept;
  for (Rows& sweep : groups_of(rows, [](const Row& row) { return sweep_of(*row.result); })) {
    if (sweep.size() > longest_whole_sweep) {
      std::ranges::stable_sort(
          sweep, {}, [](const Row& row) { return row.figures.median_s.value_or(HUGE_VAL); });
      sweep.resize(leaders);
    }
    kept.insert(kept.end(), sweep.begin(), sweep.end());
  }
  const size_t dropped = rows.size() - kept.size();
  if (dropped > 0) rows = std::move(kept);
  return dropped;
}

}  // namespace

Document results_tables(const Report& report, size_t width, LongLists lists) {
  if (report.is_of_program()) return {program_table(report)};
  Rows rows = rows_of(report);
  Rows ceilings = rows;
  std::erase_if(ceilings, [](const Row& row) { return !row.result->subject.ceiling; });
  std::erase_if(rows, [](const Row& row) { return row.result->subject.ceiling.has_value(); });
  const size_t dropped = lists == LongLists::folded ? keep_leaders(rows) : 0;
  std::vector<Table> tables;
  for (const Rows& own : groups_of(ceilings, [](const Row& row) { return row.result->device; }))
    tables.push_back(ceilings_table(own, report));
  // The params of a user's job are macros that change its data.
  const auto table_key = [&](const Row& row) {
    return std::pair(row.result->subject.family,
                     report.settings.source ? row.result->asked.job.params : Params{});
  };
  for (const Rows& part : groups_of(rows, table_key)) add_tables(tables, part, report, width);
  Document page(tables.begin(), tables.end());
  if (dropped > 0)
    page.emplace_back(Lines{{formatted("Not shown: {}. --csv and --html have them all.",
                                       counted(dropped, "slower case")),
                             Tone::faint}});
  return page;
}

}  // namespace gpubench
