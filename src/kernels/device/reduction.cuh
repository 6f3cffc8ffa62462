// The tuned form of a reduction over an array. A block takes tiles of several packs per thread,
// and each thread has all its loads in flight before it uses the first.
#pragma once

#include <bit>

#include "arrays/pack.cuh"
#include "kernels/device/counted_sum.cuh"
#include "kernels/device/grid_sum.cuh"
#include "kernels/launcher.hpp"

namespace gpubench {

/// Sums the calling thread's part of a whole tile. With InPlace, it also replaces each element with
/// operation(element).
template <bool InPlace, u32 Packs, class T, class Operation>
__device__ Partial<T> sum_of_whole_tile(Operation operation, T* tile) {
  Pack<T> packs[Packs];  // NOLINT(*-avoid-c-arrays)
#pragma unroll
  for (u32 k = 0; k < Packs; ++k) {
    const u32 pack = threadIdx.x + k * blockDim.x;
    packs[k] = InPlace ? load_pack_evict_last(tile, pack) : load_pack_evict_first(tile, pack);
  }
  Partial<T> sum = 0;
#pragma unroll
  for (u32 k = 0; k < Packs; ++k) {
    for (T& element : packs[k].lanes) sum += element = operation(element);
    if constexpr (InPlace) store_pack(tile, threadIdx.x + k * blockDim.x, packs[k]);
  }
  return sum;
}

/// The same for the array's last, short tile, element by element.
template <bool InPlace, u32 Packs, class T, class Operation>
__device__ Partial<T> sum_of_short_tile(Operation operation, T* tile, u32 length) {
  constexpr u32 count = Packs * Pack<T>::width;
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

/// Sums operation(element) in one launch; operation(0) must be 0. The Collector, a Mailbox,
/// CountedSum or PolledSum, combines the blocks' sums.
///
/// A small launch spends much of its time fetching instructions from a cold cache, so the code for
/// a short tile is compiled in only if there is one. The second launch bound stops ptxas from
/// serializing the loads to save registers.
template <bool InPlace, u32 Packs, bool HasShortTile, class T, class Operation, class Collector>
__global__ void __launch_bounds__(max_block, 1)
    reduce(T* array, u64 size, Collector collector, Total<T>* total) {
  if (blockIdx.x >= collector.blocks) return;
  const u32 tile = blockDim.x * Packs * Pack<T>::width;
  Total<T> sum = 0;
  u64 first = u64{blockIdx.x} * tile;
#pragma unroll 1
  for (; first + tile <= size; first += u64{collector.blocks} * tile) {
    sum += sum_of_whole_tile<InPlace, Packs>(Operation{}, array + first);
  }
  if (HasShortTile && first < size) {
    sum += sum_of_short_tile<InPlace, Packs>(Operation{}, array + first,
                                             static_cast<u32>(size - first));
  }
  grid_sum(sum, collector, total);
}

/// The array's length in waves: one wave is four packs for each thread that the GPU holds.
template <class T>
u64 waves_of(u64 size) {
  const gpu::Device& device = gpu::current_device();
  return size / (u64{4} * Pack<T>::width * device.sms * device.threads_per_sm);
}

/// From here on, a block for each tile beats a resident grid that loops. It balances the SMs' load,
/// and keeps the GPU inside a narrow window of memory.
constexpr u64 long_array_waves = 3;

/// The default block size, for a reduction that needs `threads` threads in all.
inline u32 reduction_block(u64 threads, bool integers) {
  // Use a single block if one is enough, since it has no other sums to collect. Integers use the
  // cheaper CountedSum, so they move to several blocks sooner. Its atomics contend for two words,
  // though, so they then use half as many blocks of twice the size.
  if (threads <= (integers ? 512 : max_block))
    return static_cast<u32>(divide_up(threads, warp_size) * warp_size);
  const u64 per_sm = std::max<u64>(std::bit_ceil(threads / gpu::current_device().sms), 128);
  return static_cast<u32>(std::min<u64>(integers ? 2 * per_sm : per_sm, 512));
}

/// `scratch` owns the collector's memory.
template <bool InPlace, u32 Packs, class T, class Operation, class Scratch>
Launcher<T> launcher_with(const Scratch& scratch, u64 size, u32 block, u32 grid) {
  using Collector = decltype(scratch.collector());
  const auto kernel_for = [tile = block * Packs * Pack<T>::width](u64 length) {
    return length % tile == 0 ? reduce<InPlace, Packs, false, T, Operation, Collector>
                              : reduce<InPlace, Packs, true, T, Operation, Collector>;
  };
  return {gpu::describe_launch(gpu::entry(kernel_for(size)), block, grid),
          [=](const Operands<T>& data, cudaStream_t stream) {
            T* array = InPlace ? data.out : const_cast<T*>(data.a);  // only written in place
            kernel_for(data.size)<<<grid, block, 0, stream>>>(array, data.size, scratch.collector(),
                                                              data.total);
            gpu::check_launch();
          }};
}

/// Chooses the block and grid that `shape` leaves open.
template <bool InPlace, u32 Packs, class T, class Operation>
Launcher<T> reduction_launcher(const Shape& shape) {
  constexpr bool integers = std::is_integral_v<T>;
  using Collector = std::conditional_t<integers, CountedSum, Mailbox>;
  const u64 threads = divide_up(shape.size, Packs * Pack<T>::width);
  const u32 block = shape.block.value_or(reduction_block(threads, integers));
  const u32 tiles = grid_for(threads, block);
  // Small blocks would post their sums faster than they can be collected.
  const bool block_per_tile = waves_of<T>(shape.size) >= long_array_waves && block >= 512;
  const u64 resident = gpu::resident_blocks(
      gpu::entry(reduce<InPlace, Packs, true, T, Operation, Collector>), block);
  const u32 grid = shape.grid.value_or(block_per_tile ? tiles : std::min<u64>(tiles, resident));
  const u32 working = std::min(grid, tiles);
  const auto launcher = [&](const auto& scratch) {
    return launcher_with<InPlace, Packs, T, Operation>(scratch, shape.size, block, grid);
  };
  if constexpr (integers) {
    const u32 blocks = std::min(working, CountedSum::max_blocks);
    // As with a mailbox, there must be room for other blocks beside those that wait.
    if (blocks > resident && block >= 2 && resident > shape.concurrent_launches)
      return launcher(CountedSumWords<PolledSum>(blocks));
    return launcher(CountedSumWords<CountedSum>(blocks));
  } else {
    const u32 blocks = mailbox_blocks(working, resident, shape.concurrent_launches);
    return launcher(MailboxSlots(blocks, collecting_block(blocks, resident, block)));
  }
}

}  // namespace gpubench
