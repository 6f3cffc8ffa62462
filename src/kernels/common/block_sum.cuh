// Sums across a warp and across a block of any size, always in the same order.
#pragma once

#include "kernels/common/grid.cuh"

namespace gpubench {

/// The sum over the first `lanes` lanes of a warp, in lane 0. Just those lanes call it.
template <class T>
__device__ __forceinline__ T sum_of_lanes(T value, u32 lanes) {
#pragma unroll
  for (u32 distance = warp_size / 2; distance > 0; distance /= 2) {
    const T other = __shfl_down_sync(~0U >> (warp_size - lanes), value, distance);
    if (lanes == warp_size || threadIdx.x % warp_size + distance < lanes) value += other;
  }
  return value;
}

#if __CUDA_ARCH__ >= 800
/// One instruction adds 32-bit integers across a warp. Three 22-bit slices cannot overflow it, and
/// unlike five rounds of shuffles they do not wait for each other.
__device__ __forceinline__ i64 sum_of_lanes(i64 value, u32 lanes) {
  u64 sum = 0;
#pragma unroll
  for (u32 shift = 0; shift < 64; shift += 22) {
    const u32 slice = static_cast<u32>(static_cast<u64>(value) >> shift) & 0x3fffffU;
    sum += u64{__reduce_add_sync(~0U >> (warp_size - lanes), slice)} << shift;
  }
  return static_cast<i64>(sum);
}
#endif

/// The sum over the block, in thread 0. Every thread calls it; two calls for one type T need a barrier between them.
template <class T>
__device__ T block_sum(T value) {
  __shared__ T warp_sums[max_block / warp_size];  // NOLINT(*-avoid-c-arrays)
  // Only the last warp can be short of lanes.
  value = sum_of_lanes(value, min(warp_size, blockDim.x - threadIdx.x / warp_size * warp_size));
  if (blockDim.x <= warp_size) return value;
  if (threadIdx.x % warp_size == 0) warp_sums[threadIdx.x / warp_size] = value;
  __syncthreads();
  if (threadIdx.x >= warp_size) return value;
  return sum_of_lanes(threadIdx.x * warp_size < blockDim.x ? warp_sums[threadIdx.x] : T{0}, warp_size);
}

}  // namespace gpubench
