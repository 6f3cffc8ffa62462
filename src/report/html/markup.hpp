#pragma once

#include <string>
#include <string_view>

#include "report/document.hpp"

namespace gpubench::html {

/// Any bytes as text, for an element's content or a quoted attribute.
std::string escaped(std::string_view text);

/// An element that holds this text alone, with its tone as its class.
std::string element(std::string_view tag, const Text& text);

/// A Document's blocks, as HTML tables and lists.
std::string table_html(const Table& table);
std::string lines_html(const Lines& lines);
std::string document_html(const Document& document);

}  // namespace gpubench::html
