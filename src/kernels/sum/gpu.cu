// sum's `textbook` and `tuned` GPU kernels, and their launches.
#include <utility>

#include "kernels/device/reduction.cuh"
#include "kernels/device/tree_sum.cuh"
#include "kernels/sum/variants.hpp"

namespace gpubench::sum {
namespace {

// textbook: each block adds its elements in a tree, with zeros past the end of the array. The
// kernel is launched again on the blocks' sums, for as long as more than one is left.
template <class T>
__global__ void sum_blocks(const T* x, u64 size, Total<T>* block_sums) {
  const u64 i = thread_index();
  const Total<T> sum = tree_sum<Total<T>>(i < size ? x[i] : 0);
  if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

/// Sums each block of x, and returns the number of sums. If there is only one, it goes to `total`
/// instead of `sums`.
template <class T>
u64 one_pass(const T* x, u64 size, u32 block, Total<T>* sums, Total<T>* total,
             cudaStream_t stream) {
  Total<T>* out = size <= block ? total : sums;
  launch_per_element(size, block, [&](u64 first, u64 count, u32 grid) {
    sum_blocks<<<grid, block, block * sizeof(Total<T>), stream>>>(x + first, count,
                                                                  out + first / block);
  });
  return divide_up(size, block);
}

// tuned: 64 or 128 bytes a thread instead of one element, registers and shuffles instead of shared
// memory, and one launch instead of four. All of it is in reduction.cuh, which square-sum shares.
struct Unchanged {
  template <class T>
  __device__ T operator()(T x) const {
    return x;
  }
};

}  // namespace

template <class T>
Launcher<T> textbook(const Shape& shape) {
  const TreePasses passes(shape);
  const auto scratch =
      gpu::allocate_array<Total<T>>(Memory::device, passes.first_sums + passes.second_sums);
  const u32 block = passes.first_block;
  return {gpu::describe_launch(gpu::entry(sum_blocks<T>), block, passes.first_sums,
                               block * sizeof(Total<T>)),
          [=](const Operands<T>& data, cudaStream_t stream) {
            Total<T>* sums = scratch.get();
            Total<T>* next_sums = sums + passes.first_sums;
            u64 left = one_pass(data.a, data.size, block, sums, data.total, stream);
            for (; left > 1; std::swap(sums, next_sums)) {
              left =
                  one_pass<Total<T>>(sums, left, passes.later_block, next_sums, data.total, stream);
            }
          }};
}

template <class T>
Launcher<T> tuned(const Shape& shape) {
  // A short array needs many threads. A long one gains up to 0.4% from more loads in flight.
  return waves_of<T>(shape.size) < long_array_waves
             ? reduction_launcher<false, 4, T, Unchanged>(shape)
             : reduction_launcher<false, 8, T, Unchanged>(shape);
}

template Launcher<i32> textbook(const Shape&);
template Launcher<float> textbook(const Shape&);
template Launcher<double> textbook(const Shape&);
template Launcher<i32> tuned(const Shape&);
template Launcher<float> tuned(const Shape&);
template Launcher<double> tuned(const Shape&);

}  // namespace gpubench::sum
