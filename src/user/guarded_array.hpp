#pragma once

#include <optional>
#include <string>

#include "gpu/memory.hpp"
#include "user/survey.hpp"

namespace gpubench::user {

/// An array on the GPU between two guard bands. The bands hold random numbers of the array's type,
/// so that a stray write shows whether it stores, copies or adds.
class GuardedArray {
 public:
  static constexpr u64 guard_bytes = 64 * KiB;  ///< twice what a block of 1,024 threads writes in double4

  /// With no key, the array starts as zeros.
  GuardedArray(NumberType type, u64 length, std::optional<u64> key, u64 guard_key);

  void restore() const { fill(scalars(), pattern_); }
  void restore_guards() const;

  /// Where the guards were written to, if anywhere.
  [[nodiscard]] std::optional<std::string> overrun() const;
  /// Compares the array with how it started.
  [[nodiscard]] Survey changes() const { return survey_against_pattern(scalars(), pattern_); }

  [[nodiscard]] Scalars scalars() const { return stretch(guard_bytes, length_ * type_.bytes()); }
  /// "element 7", or "element 7.y" of a vector.
  [[nodiscard]] std::string name_of_scalar(u64 index) const;

 private:
  [[nodiscard]] Scalars stretch(u64 offset, u64 bytes) const;
  [[nodiscard]] Scalars guard_before() const { return stretch(0, guard_bytes); }
  [[nodiscard]] Scalars guard_after() const { return stretch(guard_bytes + length_ * type_.bytes(), guard_bytes); }

  NumberType type_;
  u64 length_;
  Pattern pattern_;
  u64 guard_key_;
  gpu::Allocation memory_;
};

}  // namespace gpubench::user
