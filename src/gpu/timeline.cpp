#include "gpu/timeline.hpp"

#include <nvtx3/nvToolsExt.h>

namespace gpubench::gpu {

void push_range(const char* name) { nvtxRangePushA(name); }

void pop_range() { nvtxRangePop(); }

}  // namespace gpubench::gpu
