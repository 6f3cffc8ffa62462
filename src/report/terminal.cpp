#include <algorithm>
#include <array>
#include <numeric>

#include "core/text.hpp"
#include "report/document.hpp"
#include "report/printable.hpp"

namespace gpubench {
namespace {

constexpr size_t gap = 2;

std::string painted(const std::string& text, Tone tone, Terminal terminal) {
  constexpr std::array codes{"", "1", "2", "32", "33", "1;31"};
  if (!terminal.color || tone == Tone::plain || text.empty()) return text;
  return std::string("\033[") + codes.at(static_cast<size_t>(tone)) + "m" + text + "\033[0m";
}

/// Breaks at spaces, and indents the lines after the first.
std::string wrapped(const Text& sentence, Terminal terminal) {
  std::string out;
  std::string line;
  for (const std::string& word : split(printable(sentence.text), ' ')) {
    if (!line.empty() && display_width(line) + 1 + display_width(word) > terminal.width) {
      out += painted(line, sentence.tone, terminal) + "\n";
      line = "  " + word;
    } else {
      line += (line.empty() ? "" : " ") + word;
    }
  }
  return out + painted(line, sentence.tone, terminal) + "\n";
}

std::vector<size_t> column_widths(const Table& table) {
  std::vector<size_t> widths;
  for (const Column& column : table.columns) widths.push_back(display_width(printable(column.heading)));
  for (const std::vector<Text>& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) widths.at(i) = std::max(widths[i], display_width(printable(row[i].text)));
  }
  return widths;
}

std::string laid_out(const Table& table, Terminal terminal) {
  const std::vector<size_t> widths = column_widths(table);
  const auto line_of = [&](const std::vector<Text>& cells) {
    std::string line;
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string text = printable(cells[i].text);
      const std::string padding(widths[i] - display_width(text), ' ');
      const std::string cell = painted(text, cells[i].tone, terminal);
      line += table.columns[i].align == Align::right ? padding + cell : cell + padding;
      line.append(gap, ' ');
    }
    return line.erase(line.find_last_not_of(' ') + 1) + "\n";
  };

  std::string out = table.heading.empty() ? "" : wrapped({table.heading, Tone::strong}, terminal);
  std::vector<Text> headings;
  for (const Column& column : table.columns) headings.push_back({column.heading, Tone::faint});
  if (const std::string line = line_of(headings); line != "\n") out += line;
  for (const std::vector<Text>& row : table.rows) out += line_of(row);
  return out;
}

std::string laid_out(const Lines& lines, Terminal terminal) {
  std::string out;
  for (const Text& line : lines) out += wrapped(line, terminal);
  return out;
}

}  // namespace

std::string terminal_text(const Document& document, Terminal terminal) {
  Strings blocks;
  for (const Block& block : document) {
    blocks.push_back(std::visit([&](const auto& content) { return laid_out(content, terminal); }, block));
  }
  std::erase(blocks, "");
  return join(blocks, "\n");
}

size_t table_width(const Table& table) {
  const std::vector<size_t> widths = column_widths(table);
  return widths.empty() ? 0 : std::accumulate(widths.begin(), widths.end(), gap * (widths.size() - 1));
}

}  // namespace gpubench
