// Streams and events that free themselves, waits that can give up, and ranges for a profiler.
#pragma once

#include <memory>

#include "gpu/check.hpp"

namespace gpubench::gpu {

struct Destroy {
  void operator()(cudaStream_t stream) const;
  void operator()(cudaEvent_t event) const;
};

using Stream = std::unique_ptr<CUstream_st, Destroy>;
using Event = std::unique_ptr<CUevent_st, Destroy>;

Stream make_stream();
Event make_event();

/// cudaStreamSynchronize that can give up. Throws GpuLost past the time-out, and Interrupted if a
/// signal comes during a long wait.
void wait_for(cudaStream_t stream);
void set_timeout(double seconds);
double timeout();

/// An NVTX range, for Nsight's timeline. Next to free when no tool is attached.
class Range {
 public:
  explicit Range(const char* name);
  ~Range();
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
};

}  // namespace gpubench::gpu
