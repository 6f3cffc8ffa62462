#include <cub/version.cuh>

#include "gpu/versions.hpp"

int gpubench::gpu::cub_version() { return CUB_VERSION; }
