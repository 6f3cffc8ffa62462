// A chart of lines or points against two axes.
#pragma once

#include <optional>

#include "render/html/axis.hpp"
#include "render/html/chart.hpp"

namespace gpubench::html {

struct Point {
  double x;
  double y;
  std::string tooltip;
  std::string callout;  ///< if any, the point is ringed, and named where there is room
};

struct Series {
  std::string name;
  Style style;
  std::vector<Point> points;
  enum { line_and_markers, markers, guide } look = line_and_markers;
};

struct LineChart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<Rule> x_rules;    ///< drawn where they fall among the data
  std::optional<Rule> y_rule;   ///< the axis reaches out to it
  std::vector<double> y_reach;  ///< more values that the axis must hold
  Strings notes;
};

Chart drawn(LineChart chart);

}  // namespace gpubench::html
