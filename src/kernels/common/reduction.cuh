// The tuned form of a reduction over an array. A block takes tiles of four packs per thread, and
// each thread has all four loads in flight before it uses the first.
#pragma once

#include <bit>

#include "kernels/common/grid_sum.cuh"
#include "kernels/common/pack.cuh"

namespace gpubench {

constexpr u32 packs_per_thread = 4;

/// The calling thread's sum over its share of the array. With InPlace, each element is replaced by
/// operation(element) on the way.
template <bool InPlace, class T, class Operation>
__device__ Total<T> thread_sum(Operation operation, const T* in, T* out, u64 size) {
  constexpr u32 width = Pack<T>::width;
  const u64 packs = size / width;

  // The elements past the last whole pack are asked for first and used last, so they cost no wait.
  const u32 leftovers = thread_index() == 0 ? static_cast<u32>(size % width) : 0;
  Pack<T> rest{};
#pragma unroll
  for (u32 lane = 0; lane < width - 1; ++lane) {
    if (lane < leftovers) rest.lanes[lane] = __ldcs(in + packs * width + lane);
  }

  Total<T> sum = 0;
  const u32 tile = blockDim.x * packs_per_thread;
#pragma unroll 1
  for (u64 first = u64{blockIdx.x} * tile + threadIdx.x; first < packs; first += u64{gridDim.x} * tile) {
    Pack<T> loaded[packs_per_thread];  // NOLINT(*-avoid-c-arrays)
#pragma unroll
    for (u32 k = 0; k < packs_per_thread; ++k) {
      const u64 pack = first + k * blockDim.x;
      loaded[k] = pack >= packs ? Pack<T>{} : InPlace ? load_pack(in, pack) : stream_pack(in, pack);
    }
    Partial<T> partial = 0;
#pragma unroll
    for (u32 k = 0; k < packs_per_thread; ++k) {
      const u64 pack = first + k * blockDim.x;
      for (T& element : loaded[k].lanes) partial += element = operation(element);
      if (InPlace && pack < packs) store_pack(out, pack, loaded[k]);
    }
    sum += partial;
  }

  Partial<T> partial = 0;
#pragma unroll
  for (u32 lane = 0; lane < width - 1; ++lane) {
    const T element = operation(rest.lanes[lane]);
    partial += element;
    if (InPlace && lane < leftovers) out[packs * width + lane] = element;
  }
  return sum + partial;
}

/// Sums operation(element) in one launch. Missing elements are zeros, so operation(0) must be 0.
template <bool InPlace, class T, class Operation>
__global__ void __launch_bounds__(max_block) reduce(const T* in, T* out, u64 size, Mailbox mailbox, Total<T>* total) {
  if (blockIdx.x < mailbox.blocks) grid_sum(thread_sum<InPlace>(Operation{}, in, out, size), mailbox, total);
}

/// Whether there is so much to do that blocks of one tile each, handed out as SMs fall free, beat a
/// resident grid. They balance the SMs, but each costs a slot to collect.
inline bool is_long_reduction(u64 threads) {
  const gpu::Device& device = gpu::current_device();
  return threads >= u64{12} * device.sms * device.threads_per_sm;
}

inline u32 reduction_block(u64 threads) {
  if (threads <= max_block) return static_cast<u32>(divide_up(threads, warp_size) * warp_size);  // no mailbox at all
  if (is_long_reduction(threads)) return max_block;
  return static_cast<u32>(std::clamp<u64>(std::bit_ceil(threads / gpu::current_device().sms), 128, 512));
}

template <bool InPlace, class T, class Operation>
Launcher<T> reduction_launcher(const Shape& shape) {
  const auto kernel = reduce<InPlace, T, Operation>;
  const u64 threads = std::max<u64>(1, divide_up(shape.size / Pack<T>::width, packs_per_thread));
  const u32 block = shape.block.value_or(reduction_block(threads));
  const u32 tiles = grid_for(threads, block);
  // A small block 0 could not collect the slots as fast as they fill.
  const bool block_per_tile = is_long_reduction(threads) && block >= 512;
  const u64 most = block_per_tile ? tiles : gpu::resident_blocks(gpu::entry(kernel), block);
  const u32 grid = shape.grid.value_or(std::min<u64>(tiles, most));
  const MailboxSlots slots(std::min(grid, tiles));
  return {gpu::describe_launch(gpu::entry(kernel), block, grid), [=](const Operands<T>& data, cudaStream_t stream) {
            kernel<<<grid, block, 0, stream>>>(data.a, data.out, data.size, slots.mailbox(), data.total);
            gpu::check_launch();
          }};
}

}  // namespace gpubench
