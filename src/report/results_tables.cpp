#include <algorithm>
#include <cmath>
#include <set>

#include "core/formatted.hpp"
#include "core/groups.hpp"
#include "report/results_columns.hpp"
#include "report/results_page.hpp"

namespace gpubench {
namespace {

using Rows = std::vector<Row>;

constexpr size_t narrowest_bar = 6;
constexpr size_t widest_bar = 16;

/// A CPU row has no memory kind, and that does not make the memory kind vary. Having no params is a value.
bool varies(const Facet& facet, const Rows& rows) {
  std::set<std::string> values;
  for (const Row& row : rows) values.insert(facet.cell(*row.result));
  if (std::string_view(facet.heading) != "params") values.erase("");
  return values.size() > 1;
}

std::string heading_of(const Rows& rows, const Report& report) {
  Strings phrases;
  for (const Facet& facet : facets()) {
    const auto row = std::ranges::find_if(rows, [&](const Row& r) { return !facet.cell(*r.result).empty(); });
    const bool only_gpu = std::string_view(facet.heading) == "GPU" && report.machine.gpus.size() < 2;
    if (row != rows.end() && !only_gpu && !varies(facet, rows)) phrases.push_back(facet.phrase(*row->result));
  }
  std::set<std::string> values;
  for (const Row& row : rows) {
    if (row.result->answer.value) values.insert(formatted("{:.14g}", *row.result->answer.value));
  }
  if (values.size() == 1) phrases.push_back("value " + *values.begin());
  return join(phrases, " · ");
}

void add_column(Table& table, const Rows& rows, const Measure& measure) {
  std::vector<Text> cells;
  for (const Row& row : rows) cells.push_back(measure.cell(row));
  if (std::ranges::all_of(cells, [](const Text& cell) { return cell.text.empty(); })) return;
  table.columns.push_back(measure.column);
  for (size_t i = 0; i < cells.size(); ++i) table.rows[i].push_back(std::move(cells[i]));
}

Table table_of(const Rows& rows, bool roomy) {
  Table table{.rows = std::vector<std::vector<Text>>(rows.size())};
  for (const Facet& facet : facets()) {
    if (!varies(facet, rows)) continue;
    add_column(table, rows,
               {{facet.heading, facet.align}, [&](const Row& row) { return Text{facet.cell(*row.result)}; }});
  }
  for (const Measure& measure : measures(rows)) {
    if (roomy || !measure.if_room) add_column(table, rows, measure);
  }
  return table;
}

std::string bar_text(double fraction, size_t width) {
  constexpr std::array eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto length = static_cast<size_t>(std::max(1.0, std::round(fraction * static_cast<double>(8 * width))));
  std::string bar;
  for (size_t i = 0; i < length / 8; ++i) bar += "█";
  return bar + eighths.at(length % 8);
}

/// Where a variant has several rows, a bar of each row's throughput shows the sweep's shape.
void add_bars(Table& table, const Rows& rows, size_t width) {
  const size_t room = width - std::min(width, table_width(table) + 2);
  if (room < narrowest_bar ||
      groups_of(rows, [](const Row& r) { return r.result->asked.variant; }).size() == rows.size())
    return;
  double most = 0;
  for (const Row& row : rows) most = std::max(most, row.figures.items_per_s.value_or(0));
  add_column(table, rows, {{"speed"}, [&](const Row& row) {
                             const auto rate = row.figures.items_per_s;
                             return Text{rate ? bar_text(*rate / most, std::min(room, widest_bar)) : "", Tone::faint};
                           }});
}

void add_tables(std::vector<Table>& tables, const Rows& rows, const Report& report, size_t width) {
  Table table = table_of(rows, true);
  if (table_width(table) > width) table = table_of(rows, false);
  const auto outer = std::ranges::find_if(facets(), [&](const Facet& f) { return f.can_split && varies(f, rows); });
  if (outer != facets().end() && table_width(table) > width) {
    for (const Rows& part : groups_of(rows, [&](const Row& r) { return outer->cell(*r.result); }))
      add_tables(tables, part, report, width);
    return;
  }
  table.heading = heading_of(rows, report);
  if (!report.settings.suite) add_bars(table, rows, width);
  tables.push_back(std::move(table));
}

}  // namespace

std::vector<Table> results_tables(const Report& report, size_t width) {
  const std::vector<Figures> figures = figures_of(report);
  Rows rows;
  for (size_t i = 0; i < figures.size(); ++i) rows.push_back({&report.results[i], figures[i]});
  // A user's kernels are rivals, and share a table.
  const auto subject = [](const Row& r) { return r.result->asked.is_users() ? std::string() : r.result->asked.kernel; };
  std::vector<Table> tables;
  for (const Rows& part : groups_of(rows, subject)) add_tables(tables, part, report, width);
  return tables;
}

}  // namespace gpubench
