#include "gpu/scrubbing.hpp"

#include <algorithm>
#include <thread>

#include "host/facts.hpp"

namespace gpubench::gpu {
namespace {

constexpr double scrubbed_bytes_per_s = 200e9;  // half an H100's rate
double scrubbed_at_s = 0;

}  // namespace

void note_freed(u64 bytes) {
  scrubbed_at_s = std::max(scrubbed_at_s, host::now_s()) + static_cast<double>(bytes) / scrubbed_bytes_per_s;
}

void wait_for_scrubbing() { std::this_thread::sleep_for(std::chrono::duration<double>(scrubbed_at_s - host::now_s())); }

}  // namespace gpubench::gpu
