#pragma once

#include "kernels/common/recipe.hpp"

namespace gpubench {

/// The kernel of each folder that meson.build lists, in that order.
std::vector<Builtin> builtins();

Catalog builtin_catalog();

}  // namespace gpubench
