// One case's runs from several files, taken together: what compare and fleet judge.
#pragma once

#include <optional>
#include <vector>

#include "model/report.hpp"

namespace gpubench {

/// One case on one device, over all the runs of one file or of several.
struct Pooled {
  std::optional<u32> device;  ///< empty on the CPU
  Status status = Status::skipped;
  std::optional<std::string> reason;
  std::set<Note> notes;
  std::vector<double> runs_s;    ///< each run's median; empty unless the case has a time
  std::vector<double> rounds_s;  ///< its samples, if they were taken in turn with another version's
  double median_s = 0;
  double margin_s = 0;  ///< how far below that median its 95% interval reaches
  double timer_step_s = 0;
  double resolution_s = 0;  ///< the coarsest of its results'
  double host_wander = 0;   ///< a fraction of the time: see resolution.hpp
  std::optional<double> peak_fraction;
  bool impossible_rate = false;
  bool is_void = false;  ///< failed, for a time that cannot be a measurement
  /// Of a case that has a time: why some file skipped it.
  std::optional<std::string> partly_skipped;
  bool part_of_program = false;
  std::optional<Case> ran_as;  ///< where it stands in for a case with another launch

  [[nodiscard]] bool timed() const { return !runs_s.empty(); }
};

/// A result, and the machine that measured it.
struct Sighting {
  const Result* result;
  const Machine* machine;
};

/// Of one sighting or more. A wrong or failed one spoils the rest; a skipped one only adds nothing.
Pooled pool(const std::vector<Sighting>& sightings);

}  // namespace gpubench
