#pragma once

#include <span>
#include <vector>

#include "kernels/common/recipe.hpp"

namespace gpubench {

/// Makes any part of a problem's inputs on demand, so that no pristine copy has to be kept.
template <class T>
class Inputs {
 public:
  Inputs(const Recipe<T>& recipe, u64 size, const Settings& settings);

  /// The elements of input 0 or 1, from `first` on.
  void generate(u32 input, u64 first, std::span<T> elements) const;

  void fill_host(u32 input, T* array) const;
  void fill_device(u32 input, T* array) const;

 private:
  [[nodiscard]] RandomSequence sequence(u32 input) const { return {recipe_.values, scramble(seed_, input)}; }
  void generate_in_parallel(u32 input, u64 first, std::span<T> elements) const;

  Recipe<T> recipe_;
  u64 size_;
  u64 seed_;
  std::vector<i32> draws_;  // for the classic input: rand() cannot start in the middle
};

}  // namespace gpubench
