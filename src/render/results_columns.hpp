// The one list of columns behind the terminal's, Markdown's and HTML's tables of results.
#pragma once

#include <functional>
#include <span>

#include "analysis/figures.hpp"
#include "render/document.hpp"

namespace gpubench {

struct Row {
  const Result* result;
  Figures figures;
};

/// One for each of the report's results.
std::vector<Row> rows_of(const Report& report);

/// A part of the case. It is a column where it varies, and part of the heading where it does not.
struct Facet {
  const char* heading;
  Align align;
  bool can_split;                      ///< whether a wide table may become one table for each value
  std::string (*cell)(const Result&);  ///< empty where it means nothing to the row
  std::string (*phrase)(const Result&);  ///< for the heading
  enum Kind {
    plain,
    device,
    params,
    size
  } kind = plain;  ///< the last three have rules of their own
};

/// Outermost first.
std::span<const Facet> facets();

/// Which columns a table that is too wide gives up: `low` ones before it is split, and `middle`
/// ones if it cannot be.
enum class Priority { low, middle, high };

/// A column of measured values. It is left out of a table in which no row has a value.
struct Measure {
  Column column;
  std::function<Text(const Row&)> cell;
  Priority priority = Priority::high;
};

std::vector<Measure> measures(std::span<const Row> rows);

/// The status, and the letters of the notes.
Text check_cell(const Row& row);

/// GFLOP/s, or TFLOP/s from a thousand of those.
struct FlopsUnit {
  explicit FlopsUnit(double flops_per_s)
      : size(flops_per_s < 1e12 ? 1e9 : 1e12), name(flops_per_s < 1e12 ? "GFLOP/s" : "TFLOP/s") {}

  double size;
  const char* name;
};

/// "mem" or "bf16", to follow a share.
std::string roof_label(Resource roof);

/// "±0.4%"
std::string noise_text(double noise);

}  // namespace gpubench
