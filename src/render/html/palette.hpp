// The colour and the marker of each series.
#pragma once

#include <map>
#include <string>

#include "model/case.hpp"

namespace gpubench::html {

enum class Shape { circle, square, diamond, triangle, wedge, cross };

/// How a series looks. The shape says again what the colour says, for grey print and colour-blind
/// readers.
struct Style {
  std::string color = "neutral";  ///< a class of the style sheet
  Shape shape = Shape::circle;
};

/// Who does the job: the variant or, where there is none, the kernel; with its macros and
/// arguments.
std::string rival_of(const Case& asked);

/// One for each page. A built-in variant looks the same on every page, and any other rival
/// throughout its own.
class Palette {
 public:
  Style of(const Case& asked);

 private:
  std::map<std::string, size_t> others_;
};

}  // namespace gpubench::html
