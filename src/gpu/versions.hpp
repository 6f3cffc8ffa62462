// What this binary was built from.
#pragma once

namespace gpubench::gpu {

// Defined in the file that Meson makes from versions.cpp.in.
extern const char* const build_version;
extern const char* const build_commit;  ///< "none" outside a git checkout
extern const char* const build_compiler;

/// As CUB_VERSION has it. It is compiled with the `cub` variants, so it is their version.
int cub_version();

}  // namespace gpubench::gpu
