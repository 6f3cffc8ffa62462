// The small kernels that the stopwatch is made of.
#pragma once

#include "gpu/device.hpp"

namespace gpubench::gpu {

/// In pinned memory, where the host and the gate kernel both see it.
struct GateFlags {
  volatile int released;
  volatile int timed_out;
};

/// Holds the stream until the host sets `released`, or for about 50 ms.
void launch_gate(GateFlags* flags, cudaStream_t stream);

/// Reads a buffer of zeros that is larger than the L2 cache, which leaves the cache full of clean
/// lines that nobody wants. Writing would leave dirty ones, and bill the next kernel for saving
/// them.
void launch_flush(void* zeros, u64 bytes, const Device& device);

/// Takes about this many cycles more than an empty kernel.
void launch_spin(u32 cycles, cudaStream_t stream);

void launch_empty_kernel(cudaStream_t stream);
const void* empty_kernel_entry();

}  // namespace gpubench::gpu
