// A built-in kernel's input data: random, or the classroom's.
#pragma once

#include <span>
#include <vector>

#include "kernels/builtin.hpp"

namespace gpubench {

/// Makes any part of a problem's inputs on demand, so that no pristine copy has to be kept.
template <class T>
class Inputs {
 public:
  Inputs(const KernelSpec<T>& spec, u64 size, const Settings& settings);

  /// The elements of input 0 or 1, from `first` on.
  void generate(u32 input, u64 first, std::span<T> elements) const;

  void fill(u32 input, Elements array) const;

 private:
  [[nodiscard]] Pattern sequence(u32 input) const { return {spec_.values, scramble(seed_, input)}; }

  KernelSpec<T> spec_;

  u64 seed_;
  std::vector<i32> draws_;  // for the classic input: rand() cannot start in the middle
};

}  // namespace gpubench
