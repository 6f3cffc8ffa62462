// A report's results as the charts want them: with their figures, in groups, and named.
#pragma once

#include <vector>

#include "analysis/figures.hpp"
#include "base/groups.hpp"
#include "render/html/palette.hpp"

namespace gpubench::html {

struct Entry {
  const Result* result;
  Figures figures;
  u64 size = 0;  ///< the one that the report sets its results out along
  Job rest;      ///< the job without it
  enum { also_ran, tied, best } standing = also_ran;  ///< in its sweep of launch shapes
  bool same_work = true;  ///< false throughout a sweep whose outputs differ, where no shape can
                          ///< stand for the rest

  [[nodiscard]] const Case& asked() const { return result->asked; }
};

using Entries = std::vector<Entry>;

/// What every kind of chart draws from.
struct Source {
  Source(const Report& report, Palette& palette);

  /// "sum tuned i32 2^26", and the GPU where the machine has several.
  [[nodiscard]] std::string name(Task task) const;
  [[nodiscard]] std::string tooltip(const Entry& entry) const;

  const Report& report;
  Palette& palette;
  Entries all;
  Entries timed;
  std::string size_name;
};

/// Fastest first, so that a chart with room for a few keeps the ones that matter.
std::vector<Entries> by_rival(const Entries& entries);
std::vector<Entries> by_size(const Entries& entries);

/// What rivals share: their family, and the task without its implementation, size and launch.
Task contest_of(const Entry& entry);
Task contest_at_size(const Entry& entry);

/// Entries that belong in one chart.
struct Panel {
  Task key;
  Entries entries;
};

/// A panel for each key among the GPU's entries, joined by the CPU's at the same job; then the
/// CPU's that joined none.
std::vector<Panel> panels_of(const Entries& entries, Task (*key_of)(const Entry&));

/// Of one rival's attempts at a job: its sweep's winner, else the fastest, else one with no time.
const Entry& pick_of(const Entries& attempts);

/// Throughput in the unit that suits all of these entries.
class Rate {
 public:
  explicit Rate(const Entries& entries);

  [[nodiscard]] bool in_bytes() const { return figure_ == &Figures::bytes_per_s; }
  [[nodiscard]] const std::string& unit() const { return unit_; }
  [[nodiscard]] std::optional<double> of(const Entry& entry) const;

 private:
  std::optional<double> Figures::* figure_ = &Figures::items_per_s;
  std::string unit_;
};

/// Empties the kernel, variant, type and size where all the cases agree on them, and returns what
/// was taken.
Case factor_out(std::vector<Case>& cases);

}  // namespace gpubench::html
