#include "report/html/markup.hpp"

#include <algorithm>
#include <array>

#include "core/formatted.hpp"
#include "core/text.hpp"
#include "report/printable.hpp"

namespace gpubench::html {
namespace {

std::string classed(std::string_view tag, const Text& text, Align align) {
  constexpr std::array tones{"", "strong", "faint", "good", "warning", "bad"};
  Strings classes{tones.at(static_cast<size_t>(text.tone)), align == Align::right ? "right" : ""};
  std::erase(classes, "");
  const std::string attribute = classes.empty() ? "" : " class='" + join(classes, " ") + "'";
  return formatted("<{0}{1}>{2}</{0}>", tag, attribute, escaped(trimmed(text.text)));
}

}  // namespace

std::string escaped(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string out;
  for (const char c : printable(text)) {
    if (const size_t index = special.find(c); index != std::string_view::npos) {
      out += entities.at(index);
    } else {
      out += c;
    }
  }
  return out;
}

std::string element(std::string_view tag, const Text& text) { return classed(tag, text, Align::left); }

std::string table_html(const Table& table) {
  const bool headed = std::ranges::any_of(table.columns, [](const Column& column) { return !column.heading.empty(); });
  std::string out = headed ? "<div class='table'>" : "<div class='table facts'>";
  if (!table.heading.empty()) out += element("h4", {table.heading});
  out += "<div class='scroll'><table>";
  if (headed) {
    out += "<thead><tr>";
    for (const Column& column : table.columns) out += classed("th", {column.heading}, column.align);
    out += "</tr></thead>";
  }
  out += "<tbody>\n";
  for (const std::vector<Text>& row : table.rows) {
    out += "<tr>";
    for (size_t i = 0; i < row.size(); ++i) out += classed("td", row[i], table.columns.at(i).align);
    out += "</tr>\n";
  }
  return out + "</tbody></table></div></div>\n";
}

std::string lines_html(const Lines& lines) {
  std::string items;
  for (const Text& line : lines) items += element("li", line) + "\n";
  return items.empty() ? "" : "<ul>\n" + items + "</ul>\n";
}

std::string document_html(const Document& document) {
  std::string out;
  for (const Block& block : document) {
    const auto* table = std::get_if<Table>(&block);
    out += table != nullptr ? table_html(*table) : lines_html(std::get<Lines>(block));
  }
  return out;
}

}  // namespace gpubench::html
