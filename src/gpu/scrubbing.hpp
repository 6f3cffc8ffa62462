// The driver clears freed GPU memory in the background, and that takes memory bandwidth from whatever
// is timed next. On an H100, freeing 16 GiB slowed the following 41 ms of kernels by 14%. CUDA has no
// call that waits for it, so we wait for as long as a slower card would need.
#pragma once

#include "core/integers.hpp"

namespace gpubench::gpu {

void note_freed(u64 bytes);
void wait_for_scrubbing();

}  // namespace gpubench::gpu
