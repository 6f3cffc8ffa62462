// What every page has: its frame, its heading and its findings.
#pragma once

#include <string>
#include <string_view>

#include "model/report.hpp"
#include "render/document.hpp"

namespace gpubench::html {

/// A whole file around this markup. It loads nothing and runs nothing.
std::string page_html(std::string_view title, std::string_view body);

std::string header_html(const std::string& title, const Lines& lines);

/// Nothing, where there is no markup to put under the heading.
std::string section_html(const std::string& heading, const std::string& markup);

/// A long run of one tone folds away after its first few lines.
std::string findings_html(const Lines& lines);

/// What to type to measure the report again, or nothing if it does not say.
std::string command_text(const Strings& command);

/// That command as a section.
std::string command_html(const Strings& command);

std::string_view style_sheet();

}  // namespace gpubench::html
