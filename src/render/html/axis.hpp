// A chart's axes: their ticks, titles and rules.
#pragma once

#include <string>

#include "render/html/canvas.hpp"
#include "render/html/scale.hpp"

namespace gpubench::html {

// Ticks are round, and so are written without the trailing zeros that align a table.
std::string number_tick(double value);     ///< 0.5, 2,000, 10^−9
std::string power_tick(double value);      ///< 10^−2
std::string size_tick(double size);        ///< 2^20
std::string seconds_tick(double seconds);  ///< 10 µs
std::string ratio_tick(double ratio);      ///< 1.5×
std::string change_tick(double fraction);  ///< +10%

struct Axis {
  std::string title;
  Spacing spacing = Spacing::linear;
  std::string (*write)(double) = number_tick;
};

/// A value that a chart is read against, such as the card's peak.
struct Rule {
  double value;
  std::string name;
};

/// The room that draw_x_axis takes under the plot.
constexpr double x_axis_height = 42;

/// Grid lines across the plot, with as many ticks as have room, and the title.
void draw_x_axis(Canvas& canvas, const Axis& axis, const Scale& scale, const Box& plot);

/// Dashed lines across the plot. Their names go above it, where no data is, in a line each at
/// worst.
void draw_x_rules(Canvas& canvas, std::span<const Rule> rules, const Scale& scale, const Box& plot);

}  // namespace gpubench::html
