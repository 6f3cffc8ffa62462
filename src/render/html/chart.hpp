// A drawn chart with the words around it. Those are HTML, not SVG, so that the browser wraps them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "render/html/palette.hpp"

namespace gpubench::html {

/// An entry of a legend.
struct Key {
  std::string svg;
  std::string name;
};

Key marker_key(const Style& style, std::string name);
Key swatch_key(std::string_view classes, std::string name);

struct Chart {
  std::string title;
  std::vector<Key> legend;
  std::string svg;
  Strings notes;  ///< sentences: above all, what the chart leaves out
};

/// The charts of one kind, under a heading.
class Gallery {
 public:
  Gallery(std::string heading, std::string introduction, size_t most = 12)
      : heading_(std::move(heading)), introduction_(std::move(introduction)), most_(most) {}

  /// Draws the chart if there is room, and otherwise counts it.
  void add(const std::function<Chart()>& draw);

  /// Nothing at all, where there is no chart.
  [[nodiscard]] std::string html() const;

 private:
  std::string heading_;
  std::string introduction_;
  size_t most_;
  size_t offered_ = 0;
  std::string figures_;
};

}  // namespace gpubench::html
