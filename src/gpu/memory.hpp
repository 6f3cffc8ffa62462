// Memory of each kind, and copies between them.
#pragma once

#include <memory>
#include <optional>

#include "gpu/check.hpp"
#include "model/case.hpp"

namespace gpubench::gpu {

/// Memory of any kind, aligned to 256 bytes or more. It is shared so that a closure can own it.
using Allocation = std::shared_ptr<void>;

/// Nothing for 0 bytes. Pageable memory needs no GPU. Throws CaseSkipped where there is not enough.
Allocation allocate(Memory memory, u64 bytes);

template <class T>
std::shared_ptr<T> allocate_array(Memory memory, u64 count) {
  return std::static_pointer_cast<T>(allocate(memory, count * sizeof(T)));
}

/// The driver clears freed GPU memory in the background, and that takes memory bandwidth from
/// whatever is timed next. On an H100, freeing 16 GiB slowed the following 41 ms of kernels by 14%.
/// CUDA has no call that waits for it, so this waits for as long as a slower card would need.
void wait_for_scrubbing();

/// A kernel can ask the L2 to keep the lines that it touches, and those outlast any flush. This
/// makes ordinary lines of them again, on the current GPU.
void release_persisting_lines();

/// On the current GPU.
u64 free_device_bytes();

/// Whether allocate() is able to keep this GPU's pinned memory on its NUMA node.
bool can_pin_on_node(int device, u32 node);

/// Where a pointer leads.
struct Location {
  Memory memory;
  std::optional<u32> owner;  ///< the GPU, for device and managed memory

  [[nodiscard]] bool on_host() const { return !owner; }
};

/// Asks the runtime.
Location locate(const void* pointer);

/// Queues a copy between memory of any two kinds.
void copy(void* to, const void* from, u64 bytes, cudaStream_t stream);

/// Copies on the current GPU's stream, and waits.
void copy_now(void* to, const void* from, u64 bytes);

/// Queues the move of managed memory to a GPU or, with no device, to the host.
void prefetch(const void* managed, u64 bytes, std::optional<int> device, cudaStream_t stream);

}  // namespace gpubench::gpu
