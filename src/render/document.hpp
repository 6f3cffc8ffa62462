// What a command has to say to a person, before it is laid out for a terminal, Markdown or HTML.
// Text here is plain and untrusted; each layout escapes it.
#pragma once

#include <string>
#include <variant>
#include <vector>

namespace gpubench {

enum class Tone { plain, strong, faint, good, warning, bad };

struct Text {
  std::string text;
  Tone tone = Tone::plain;
};

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::left;
};

struct Table {
  std::string heading;
  std::vector<Column> columns;          ///< if none has a heading, the table has no heading row
  std::vector<std::vector<Text>> rows;  ///< in a terminal, a row of one cell spans the columns
};

/// Sentences that belong together, each on a line of its own.
using Lines = std::vector<Text>;

using Block = std::variant<Table, Lines>;
using Document = std::vector<Block>;

/// No table is wider than this, unless one case's own text is.
constexpr size_t page_width = 100;

struct Terminal {
  size_t width = page_width;
  bool color = false;
};

std::string terminal_text(const Document& document, Terminal terminal);
std::string markdown_text(const Document& document);

/// The columns that a table takes in a terminal.
size_t table_width(const Table& table);

void drop_empty_columns(Table& table);

/// The table within this many terminal columns: the text of its widest left-aligned cells goes on
/// in further rows.
Table fitted(Table table, size_t width);

}  // namespace gpubench
