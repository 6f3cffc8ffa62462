#pragma once

#include <memory>

#include "user/program.hpp"

namespace gpubench::user {

/// One of the program's kernels, as a Kernel with the single variant `user`.
Kernel make_user_kernel(const std::string& name, const Params& arguments,
                        const std::shared_ptr<const Program>& program);

}  // namespace gpubench::user
