#pragma once

namespace gpubench::gpu {

/// Opens and closes an NVTX range, for Nsight's timeline. Next to free when no tool is attached.
void push_range(const char* name);
void pop_range();

class Range {
 public:
  explicit Range(const char* name) { push_range(name); }
  ~Range() { pop_range(); }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
};

}  // namespace gpubench::gpu
