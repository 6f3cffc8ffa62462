// The verdict on what a user's code did to its arrays. It is the same wherever they lie.
#pragma once

#include "arrays/array.hpp"
#include "measure/benchmark.hpp"

namespace gpubench::user {

/// An array that a user's code is given.
struct Operand {
  std::string name;  ///< "argument 2"
  bool is_input;
  Array array;
};

using OperandList = std::vector<Operand>;

/// What the code did that none may: write outside an array, or into an input.
std::optional<std::string> trespass(const OperandList& operands);

/// The same operands as the reference left them; none if there is no reference.
struct Reference {
  OperandList operands;
  std::optional<double> tolerance;  ///< relative; by default each type has its own
  bool is_same_call = false;  ///< as the one that is judged, which could only agree with itself
};

Check check_operands(const OperandList& operands, const Reference& reference);

}  // namespace gpubench::user
