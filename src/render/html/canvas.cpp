// Writes SVG elements, and estimates the width of text so that labels can avoid each other.
#include "render/html/canvas.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/formatted.hpp"
#include "base/printable.hpp"
#include "render/html/markup.hpp"

namespace gpubench::html {
namespace {

constexpr double font_size = 12;  // as in the style sheet

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

/// A generous width in ems for one byte of UTF-8. A character's first byte carries its whole width.
/// Higher first bytes mean wider characters, such as CJK and emoji.
double advance_of(char c) {
  const auto among = [c](std::string_view set) { return set.find(c) != std::string_view::npos; };
  const auto byte = static_cast<unsigned char>(c);
  if (continues_character(c)) return 0;
  if (byte >= 0xf0) return 1.4;
  if (byte >= 0xe0) return 1.1;
  if (byte >= 0xc4) return 0.95;
  if (byte >= 0x80) return 0.8;
  if (among(" ijl.,:;'|/")) return 0.32;
  if (among("frt-()[]I!")) return 0.41;
  if (among("mwMW@%")) return 1;
  return (c >= 'A' && c <= 'Z') || among("&#+<=>~^") ? 0.8 : 0.62;
}

bool overlaps_any(const Box& box, const std::vector<Box>& others) {
  return std::ranges::any_of(others, [&](const Box& other) {
    return box.left < other.right && other.left < box.right && box.top < other.bottom &&
           other.top < box.bottom;
  });
}

std::string tooltip_element(std::string_view tooltip) {
  return tooltip.empty() ? "" : element("title", {std::string(tooltip)});
}

}  // namespace

double text_width(std::string_view text) {
  double ems = 0;
  for (const char c : printable(text)) ems += advance_of(c);
  return ems * font_size;
}

std::string elided(std::string_view text, double width) {
  std::string whole = printable(text);
  if (text_width(whole) <= width) return whole;
  const double half = (width - text_width("…")) / 2 / font_size;
  size_t head = 0;
  for (double used = 0; head < whole.size() && (used += advance_of(whole[head])) <= half;) ++head;
  size_t tail = whole.size();
  for (double used = 0; tail > head && (used += advance_of(whole[tail - 1])) <= half;) --tail;
  while (tail < whole.size() && continues_character(whole[tail])) ++tail;
  return whole.substr(0, head) + "…" + whole.substr(tail);
}

void Canvas::line(std::span<const Spot> spots, std::string_view classes) {
  Strings points;
  for (const Spot& spot : spots) points.push_back(formatted("{:.1f},{:.1f}", spot.x, spot.y));
  shapes_ += formatted("<polyline class='{}' points='{}'/>\n", classes, join(points, " "));
}

void Canvas::line(Spot from, Spot to, std::string_view classes) {
  line(std::array{from, to}, classes);
}

void Canvas::trace(std::span<const Spot> spots, std::string_view classes) {
  line(spots, classes);
  for (size_t i = 1; i < spots.size(); ++i) {
    const auto [from, to] = std::pair(spots[i - 1], spots[i]);
    const int steps = static_cast<int>(std::hypot(to.x - from.x, to.y - from.y) / 8);
    for (int step = 1; step < steps; ++step) {
      const double share = static_cast<double>(step) / steps;
      const Spot at{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
      data_.push_back({at.x - 4, at.y, at.x + 4, at.y});
    }
  }
}

void Canvas::rectangle(Box box, std::string_view classes, std::string_view tooltip) {
  shapes_ += formatted(
      "<rect class='{}' x='{:.2f}' y='{:.2f}' width='{:.2f}' height='{:.2f}'>{}</rect>\n", classes,
      box.left, box.top, box.right - box.left, box.bottom - box.top, tooltip_element(tooltip));
}

void Canvas::marker(Spot at, const Style& style, std::string_view tooltip, double scale) {
  constexpr std::array outlines{"M-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0z",
                                "M-3.2-3.2h6.4v6.4h-6.4z",
                                "M0-4.5L4.5 0 0 4.5-4.5 0z",
                                "M0-4.6L4.4 3.2h-8.8z",
                                "M0 4.6L4.4-3.2h-8.8z",
                                "M-1.6-4.4h3.2v2.8h2.8v3.2h-2.8v2.8h-3.2v-2.8h-2.8v-3.2h2.8z"};
  shapes_ += formatted(
      "<path class='marker {}' transform='translate({:.1f} {:.1f}) scale({:g})' d='{}'>{}</path>\n",
      style.color + (scale < 1 ? " dense" : ""), at.x, at.y, scale,
      outlines.at(static_cast<size_t>(style.shape)), tooltip_element(tooltip));
  data_.push_back({at.x - 4, at.y - 4, at.x + 4, at.y + 4});
}

void Canvas::ring(Spot at) {
  shapes_ += formatted("<circle class='ring' cx='{:.1f}' cy='{:.1f}' r='7'/>\n", at.x, at.y);
}

bool Canvas::label(const Label& label) {
  constexpr std::array anchors{"start", "middle", "end"};
  const auto anchor = static_cast<size_t>(label.anchor);
  const double width = text_width(label.text);
  const double left = label.at.x - width * static_cast<double>(anchor) / 2;
  const Box box{left, label.at.y - line_height / 2, left + width, label.at.y + line_height / 2};
  if (box.left < 0 || box.top < 0 || box.right > width_ || box.bottom > height_) return false;
  if (overlaps_any(box, labels_) || (label.avoids_data && overlaps_any(box, data_))) return false;
  labels_.push_back(box);

  std::string content = escaped(label.text);
  if (const size_t caret = content.find('^'); label.exponent && caret != std::string::npos) {
    const size_t end =
        std::min(content.find_first_not_of("-0123456789", caret + 1), content.size());
    const std::string rest = content.substr(end);
    content = formatted("{}<tspan class='exponent' dy='-4'>{}</tspan>", content.substr(0, caret),
                        content.substr(caret + 1, end - caret - 1));
    if (!rest.empty()) content += "<tspan dy='4'>" + rest + "</tspan>";
  }
  texts_ += formatted("<text class='{}' x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n",
                      label.classes, label.at.x, label.at.y + 0.36 * font_size, anchors.at(anchor),
                      content);
  return true;
}

std::string Canvas::svg(std::string_view description) const {
  const std::string role = description.empty()
                               ? "aria-hidden='true'"
                               : "role='img' aria-label='" + escaped(description) + "'";
  return formatted("<svg viewBox='0 0 {:g} {:g}' {}>\n{}{}</svg>", width_, height_, role, shapes_,
                   texts_);
}

}  // namespace gpubench::html
