// Two sums in dynamic shared memory, one checked against the other, over a macro's values:
//
//   gpubench run bench/examples/reduce.cu --kernel fast --reference simple --args in,out:1,n
//                --shared 4/thread -D UNROLL=1,2,4
#ifndef UNROLL
#define UNROLL 1
#endif

// Adds the block's values to the total, at any block size.
__device__ void add_block(float value, float* total) {
  extern __shared__ float sums[];  // NOLINT(*-avoid-c-arrays)
  sums[threadIdx.x] = value;
  __syncthreads();
  for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
    const unsigned partner = threadIdx.x + (left + 1) / 2;
    if (partner < left) sums[threadIdx.x] += sums[partner];
    __syncthreads();
  }
  if (threadIdx.x == 0) atomicAdd(total, sums[0]);
}

__global__ void simple(const float* x, float* total, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  add_block(i < n ? x[i] : 0, total);
}

// Each thread adds UNROLL elements first, so there are that many times fewer trees and atomics.
__global__ void fast(const float* x, float* total, size_t n) {
  const size_t tile = size_t{blockDim.x} * UNROLL;
  if (blockIdx.x * tile >= n) return;
  float sum = 0;
  for (size_t first = blockIdx.x * tile + threadIdx.x; first < n; first += gridDim.x * tile) {
#pragma unroll
    for (size_t k = 0; k < UNROLL; ++k) {
      const size_t i = first + k * blockDim.x;
      sum += i < n ? x[i] : 0;
    }
  }
  add_block(sum, total);
}
