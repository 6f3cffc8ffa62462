// An SVG picture that knows where its text is, and so never lets two labels meet.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "render/html/palette.hpp"

namespace gpubench::html {

/// Every chart is drawn this wide and scaled to fit. At this width its text is still legible on a
/// phone.
constexpr double chart_width = 420;
constexpr double line_height = 16;

struct Spot {
  double x;
  double y;
};

struct Box {
  double left;
  double top;
  double right;
  double bottom;
};

enum class Anchor { start, middle, end };

struct Label {
  std::string text;
  Spot at;  ///< halfway up the text
  Anchor anchor = Anchor::start;
  std::string classes;
  bool exponent = false;  ///< raise what follows a ^
  bool shy = false;       ///< keep off the data as well
};

/// No less than the text takes in any usual sans-serif font. The reader's font cannot be measured
/// from here.
double text_width(std::string_view text);

/// The text, without as much of its middle as it must lose to fit.
std::string elided(std::string_view text, double width);

/// Text and tooltips are plain, and escaped here. Classes are the style sheet's.
class Canvas {
 public:
  explicit Canvas(double height, double width = chart_width) : width_(width), height_(height) {}

  void line(std::span<const Spot> spots, std::string_view classes);
  void line(Spot from, Spot to, std::string_view classes);
  /// A line that shy labels keep off.
  void trace(std::span<const Spot> spots, std::string_view classes);
  void rectangle(Box box, std::string_view classes, std::string_view tooltip = "");
  void marker(Spot at, const Style& style, std::string_view tooltip = "", double scale = 1);
  void ring(Spot at);

  /// Draws the label, unless it would leave the picture or meet an earlier one. Returns whether it
  /// did.
  bool label(const Label& label);

  /// With no description, the picture is a decoration that screen readers pass over.
  [[nodiscard]] std::string svg(std::string_view description) const;

 private:
  double width_;
  double height_;
  std::string shapes_;
  std::string texts_;
  std::vector<Box> labels_;
  std::vector<Box> data_;
};

}  // namespace gpubench::html
