#pragma once

#include <memory>

#include "kernels/common/recipe.hpp"

namespace gpubench {

/// Allocates and fills the task's arrays, and works out the right answer.
template <class T>
std::unique_ptr<Problem> make_problem(const Recipe<T>& recipe, const Task& task, const Settings& settings);

}  // namespace gpubench
