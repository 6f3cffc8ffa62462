#include "report/fit.hpp"

#include <algorithm>
#include <numeric>

#include "core/text.hpp"
#include "report/printable.hpp"

namespace gpubench {
namespace {

constexpr size_t narrowest_wrapped_column = 14;

/// The bytes that the first `columns` characters take.
size_t prefix_bytes(std::string_view text, size_t columns) {
  for (size_t i = 0; i < text.size(); ++i) {
    if ((static_cast<unsigned char>(text[i]) & 0xc0) != 0x80 && columns-- == 0) return i;
  }
  return text.size();
}

/// Breaks at spaces where it can, and indents the lines after the first.
Strings cell_lines(std::string_view text, size_t width) {
  Strings lines;
  for (std::string indent; !text.empty(); indent = "  ") {
    size_t end = prefix_bytes(text, width - indent.size());
    if (const size_t space = text.rfind(' ', end); end < text.size() && space != std::string_view::npos) end = space;
    lines.push_back(indent + std::string(text.substr(0, end)));
    text = trimmed(text.substr(end));
  }
  return lines;
}

std::vector<size_t> narrowed_widths(const Table& table, size_t excess) {
  std::vector<size_t> widths;
  for (const Column& column : table.columns) widths.push_back(display_width(printable(column.heading)));
  for (const std::vector<Text>& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(printable(row[i].text)));
  }
  std::vector<size_t> columns(widths.size());
  std::iota(columns.begin(), columns.end(), size_t{0});
  const auto wrappable = [&](size_t i) { return table.columns[i].align == Align::left ? widths[i] : 0; };
  for (; excess > 0; --excess) {
    const size_t widest = *std::ranges::max_element(columns, {}, wrappable);
    if (wrappable(widest) <= narrowest_wrapped_column) break;
    --widths[widest];
  }
  return widths;
}

}  // namespace

Table fitted(Table table, size_t width) {
  const size_t natural = table_width(table);
  if (natural <= width) return table;
  const std::vector<size_t> widths = narrowed_widths(table, natural - width);
  std::vector<std::vector<Text>> rows;
  for (const std::vector<Text>& row : table.rows) {
    const size_t first = rows.size();
    for (size_t i = 0; i < row.size(); ++i) {
      const Strings lines = cell_lines(trimmed(printable(row[i].text)), widths[i]);
      rows.resize(std::max(rows.size(), first + lines.size()), std::vector<Text>(row.size()));
      for (size_t line = 0; line < lines.size(); ++line) rows[first + line][i] = {lines[line], row[i].tone};
    }
  }
  table.rows = std::move(rows);
  return table;
}

}  // namespace gpubench
