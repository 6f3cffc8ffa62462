// The tuned form of an element-wise kernel: one 16-byte pack per thread, in as many blocks as that
// takes.
//
// Short-lived blocks keep the whole GPU inside one narrow, advancing window of memory, which DRAM
// serves best. On an H100 and an H200, a grid-stride loop, several packs per thread and streaming
// cache hints were each slower on long arrays.
#pragma once

#include "arrays/pack.cuh"
#include "gpu/grid.cuh"
#include "kernels/launcher.hpp"

namespace gpubench {

template <class T, class Operation, class... Packs>
__device__ Pack<T> lane_by_lane(Operation operation, const Packs&... packs) {
  Pack<T> result;
#pragma unroll
  for (u32 lane = 0; lane < Pack<T>::width; ++lane)
    result.lanes[lane] = operation(packs.lanes[lane]...);
  return result;
}

/// out[i] = operation(inputs[i]...). Without Strides, the grid must have a thread for every pack.
/// The loop then compiles away, and each thread only loads and stores once. The last thread does
/// the elements after the last whole pack.
template <bool Strides, class T, class Operation, class... Inputs>
__device__ void map_packs(Operation operation, T* out, u64 size, const Inputs*... inputs) {
  const u64 packs = size / Pack<T>::width;
#pragma unroll 1
  for (u64 pack = thread_index(); pack < packs; pack += thread_count()) {
    store_pack(out, pack, lane_by_lane<T>(operation, load_pack_evict_last(inputs, pack)...));
    if constexpr (!Strides) return;
  }
  if (thread_index() == thread_count() - 1) {
#pragma unroll 1
    for (u64 i = packs * Pack<T>::width; i < size; ++i) out[i] = operation(inputs[i]...);
  }
}

struct ElementwiseShape {
  u32 block;
  u32 grid;
  bool strides;
};

/// Chooses the block and grid. On short arrays, small blocks spread more evenly over the SMs. On
/// long ones, the largest blocks keep the memory window narrowest, but an SM has fewer loads in
/// flight while it replaces one. That matters with fast memory, so there the caller gives the size.
template <class T>
ElementwiseShape elementwise_shape(const Shape& shape, u32 block_for_fast_memory) {
  const gpu::Device& device = gpu::current_device();
  const u32 large_block = filling_block(has_fast_memory() ? block_for_fast_memory : max_block);
  // An extra warp does the elements after the last whole pack, so that no thread waits for memory
  // twice.
  const u64 threads =
      shape.size / Pack<T>::width + (shape.size % Pack<T>::width != 0 ? warp_size : 0);
  const u32 block = shape.block.value_or(
      threads < u64{8} * device.sms * device.threads_per_sm ? 256 : large_block);
  const u32 grid = shape.grid.value_or(grid_for(threads, block));
  return {block, grid, u64{grid} * block < threads};
}

}  // namespace gpubench
