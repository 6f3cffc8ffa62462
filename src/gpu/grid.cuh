// Thread indexes and grid sizes. Indexes have 64 bits, because blockIdx.x * blockDim.x wraps at
// 2^32.
#pragma once

#include <algorithm>

#include "base/limits.hpp"
#include "gpu/device.hpp"

namespace gpubench {

constexpr u32 warp_size = 32;
constexpr u32 max_block = limits::block;

__device__ inline u64 thread_index() { return u64{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline u64 thread_count() { return u64{gridDim.x} * blockDim.x; }

/// The number of blocks that covers these items, capped at CUDA's largest grid.
inline u32 grid_for(u64 items, u64 items_per_block) {
  return static_cast<u32>(std::clamp<u64>(divide_up(items, items_per_block), 1, limits::grid));
}

/// True if the GPU has high memory bandwidth per SM, which changes the best block size. An H100 has
/// 25 GB/s per SM and does not count; an H200 has 36 and does.
inline bool has_fast_memory() {
  const gpu::Device& device = gpu::current_device();
  return gpu::peak_bytes_per_s(device.index).value_or(0) / device.sms > 30e9;
}

/// Blocks of 1,024 would fill only two thirds of an SM that holds 1,536 threads, as GeForce cards'
/// do. Two blocks of 768 fill it.
inline u32 filling_block(u32 block) {
  return block == 1024 && gpu::current_device().threads_per_sm == 1536 ? 768 : block;
}

/// For kernels with one thread per element and no loop: calls launch(first, count, grid) once, or
/// more often where small blocks would need a larger grid than CUDA allows.
template <class Launch>
void launch_per_element(u64 size, u32 block, const Launch& launch) {
  for (u64 first = 0; first < size; first += limits::grid * block) {
    const u64 count = std::min(size - first, limits::grid * block);
    launch(first, count, grid_for(count, block));
    gpu::check_launch();
  }
}

}  // namespace gpubench
