#pragma once

#include "core/user_source.hpp"

namespace gpubench::user {

/// Makes ordinary Kernels of those in the user's file. Without a GPU it still compiles the file and
/// plans the arguments, so that every mistake in them is found.
UserCatalog load(const UserSource& source, const Axes& axes);

}  // namespace gpubench::user
