// The tuned form of a reduction over an array. A block takes tiles of four packs per thread, and
// each thread has all four loads in flight before it uses the first.
#pragma once

#include <bit>

#include "arrays/pack.cuh"
#include "kernels/device/counted_sum.cuh"
#include "kernels/device/grid_sum.cuh"
#include "kernels/launcher.hpp"

namespace gpubench {

constexpr u32 packs_per_thread = 4;

/// Sums the calling thread's part of a whole tile. With InPlace, it also replaces each element with
/// operation(element).
template <bool InPlace, class T, class Operation>
__device__ Partial<T> sum_of_whole_tile(Operation operation, T* tile) {
  Pack<T> packs[packs_per_thread];  // NOLINT(*-avoid-c-arrays)
#pragma unroll
  for (u32 k = 0; k < packs_per_thread; ++k) {
    const u32 pack = threadIdx.x + k * blockDim.x;
    packs[k] = InPlace ? load_pack_evict_last(tile, pack) : load_pack_evict_first(tile, pack);
  }
  Partial<T> sum = 0;
#pragma unroll
  for (u32 k = 0; k < packs_per_thread; ++k) {
    for (T& element : packs[k].lanes) sum += element = operation(element);
    if constexpr (InPlace) store_pack(tile, threadIdx.x + k * blockDim.x, packs[k]);
  }
  return sum;
}

/// The same for the array's last, short tile, element by element.
template <bool InPlace, class T, class Operation>
__device__ Partial<T> sum_of_short_tile(Operation operation, T* tile, u32 length) {
  constexpr u32 count = packs_per_thread * Pack<T>::width;
  T elements[count];  // NOLINT(*-avoid-c-arrays)
#pragma unroll
  for (u32 k = 0, i = threadIdx.x; k < count; ++k, i += blockDim.x)
    elements[k] = i < length ? tile[i] : T{0};
  Partial<T> sum = 0;
#pragma unroll
  for (u32 k = 0, i = threadIdx.x; k < count; ++k, i += blockDim.x) {
    const T result = operation(elements[k]);
    sum += result;
    if (InPlace && i < length) tile[i] = result;
  }
  return sum;
}

/// Sums operation(element) in one launch; operation(0) must be 0. The Collector, a Mailbox or a
/// CountedSum, combines the blocks' sums.
///
/// A small launch spends much of its time fetching instructions from a cold cache, so the code for
/// a short tile is compiled in only if there is one. The second launch bound stops ptxas from
/// serializing the loads to save registers.
template <bool InPlace, bool HasShortTile, class T, class Operation, class Collector>
__global__ void __launch_bounds__(max_block, 1)
    reduce(T* array, u64 size, Collector collector, Total<T>* total) {
  if (blockIdx.x >= collector.blocks) return;
  const u32 tile = blockDim.x * packs_per_thread * Pack<T>::width;
  Total<T> sum = 0;
  u64 first = u64{blockIdx.x} * tile;
#pragma unroll 1
  for (; first + tile <= size; first += u64{collector.blocks} * tile) {
    sum += sum_of_whole_tile<InPlace>(Operation{}, array + first);
  }
  if (HasShortTile && first < size) {
    sum += sum_of_short_tile<InPlace>(Operation{}, array + first, static_cast<u32>(size - first));
  }
  grid_sum(sum, collector, total);
}

/// True if the array is long enough that a block for each tile beats a resident grid that loops.
/// Many blocks balance the SMs' load, but each adds a slot for block 0 to collect. An in-place
/// kernel gains at smaller sizes than one that only reads.
inline bool is_long_reduction(u64 threads, bool in_place) {
  const gpu::Device& device = gpu::current_device();
  return threads >= u64{in_place ? 3U : 12U} * device.sms * device.threads_per_sm;
}

/// The default block size, for a reduction that needs `threads` threads in all.
inline u32 reduction_block(u64 threads, bool in_place, bool integers) {
  const gpu::Device& device = gpu::current_device();
  const u64 waves = threads / (u64{device.sms} * device.threads_per_sm);
  // On very long arrays, larger blocks gain up to 1%.
  if (in_place && waves >= 12) return filling_block(max_block);
  if (waves >= 48 && has_fast_memory()) return 768;
  // Use a single block if one is enough, since it has no other sums to collect. Integers use the
  // cheaper CountedSum, so they move to several blocks sooner. Its atomics contend for one word,
  // though, so they then use half as many blocks of twice the size.
  if (threads <= (integers ? 512 : max_block))
    return static_cast<u32>(divide_up(threads, warp_size) * warp_size);
  const u64 per_sm = std::max<u64>(std::bit_ceil(threads / device.sms), 128);
  return static_cast<u32>(std::min<u64>(integers ? 2 * per_sm : per_sm, 512));
}

/// `scratch` owns the memory of a Mailbox or a CountedSum.
template <bool InPlace, class T, class Operation, class Scratch>
Launcher<T> launcher_with(const Scratch& scratch, u64 size, u32 block, u32 grid) {
  using Collector = decltype(scratch.collector());
  const auto kernel_for = [tile = block * packs_per_thread * Pack<T>::width](u64 length) {
    return length % tile == 0 ? reduce<InPlace, false, T, Operation, Collector>
                              : reduce<InPlace, true, T, Operation, Collector>;
  };
  return {gpu::describe_launch(gpu::entry(kernel_for(size)), block, grid),
          [=](const Operands<T>& data, cudaStream_t stream) {
            T* array = InPlace ? data.out : const_cast<T*>(data.a);  // only written in place
            kernel_for(data.size)<<<grid, block, 0, stream>>>(array, data.size, scratch.collector(),
                                                              data.total);
            gpu::check_launch();
          }};
}

template <bool InPlace, class T, class Operation>
Launcher<T> reduction_launcher(const Shape& shape) {
  const u64 threads = divide_up(shape.size, packs_per_thread * Pack<T>::width);
  const u32 block = shape.block.value_or(reduction_block(threads, InPlace, std::is_integral_v<T>));
  const u32 tiles = grid_for(threads, block);
  // A small block 0 could not collect the slots as fast as they fill.
  const bool block_per_tile = is_long_reduction(threads, InPlace) && block >= 512;
  const u64 resident =
      gpu::resident_blocks(gpu::entry(reduce<InPlace, true, T, Operation, Mailbox>), block);
  const u32 grid = shape.grid.value_or(block_per_tile ? tiles : std::min<u64>(tiles, resident));
  const u32 working = std::min(grid, tiles);
  if constexpr (std::is_same_v<T, i32>) {
    if (working > 1 && CountedSum::holds(shape.size, working))
      return launcher_with<InPlace, T, Operation>(CountedSumWord(working), shape.size, block, grid);
  }
  const u32 sharing = mailbox_blocks(working, resident, shape.concurrent_launches);
  return launcher_with<InPlace, T, Operation>(MailboxSlots(sharing), shape.size, block, grid);
}

}  // namespace gpubench
