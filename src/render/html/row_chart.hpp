// A chart with a named row for each thing, along one axis: bars, dots or boxes.
#pragma once

#include <optional>

#include "render/document.hpp"
#include "render/html/axis.hpp"
#include "render/html/chart.hpp"

namespace gpubench::html {

struct Interval {
  double low;
  double high;
};

struct Strip {
  std::string group;  ///< a heading, shown where it differs from the last row's
  std::string name;
  Text figure;  ///< written at the row's end
  Style style;
  std::string tooltip;
  std::optional<double> value;      ///< a marker
  std::optional<Interval> box;      ///< a bar
  std::optional<Interval> whisker;  ///< a thin line
};

struct RowChart {
  std::string title;
  Axis axis;
  std::vector<Strip> strips;
  std::optional<Rule> rule;      ///< the axis reaches out to it
  std::optional<Interval> band;  ///< shaded behind the rows
  std::vector<double> reach;     ///< more values that the axis must hold
  std::vector<Key> legend;
  Strings notes;
};

Chart drawn(const RowChart& chart);

/// Deals a long chart's rows evenly among several on one axis, each short enough for a printed
/// page.
void add_in_parts(Gallery& gallery, RowChart chart);

}  // namespace gpubench::html
