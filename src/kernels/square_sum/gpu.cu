// square-sum's `textbook` and `tuned` GPU kernels, and their launches.
#include "kernels/device/reduction.cuh"
#include "kernels/square_sum/variants.hpp"

namespace gpubench::square_sum {
namespace {

// textbook: one thread and one atomic add per element. All the adds queue up at one address.
template <class T>
__global__ void square_and_add(T* x, u64 size, Total<T>* total) {
  const u64 i = thread_index();
  if (i >= size) return;
  const T square = x[i] * x[i];
  x[i] = square;
  atomicAdd(total, Total<T>{square});
}

// tuned: the reduction of reduction.cuh, storing each square as it passes. The array is read once
// and written once, as in plain square.
struct Square {
  template <class T>
  __device__ T operator()(T x) const {
    return x * x;
  }
};

}  // namespace

template <class T>
Launcher<T> textbook(const Shape& shape) {
  const u32 block = shape.block.value_or(textbook_block);
  return {gpu::describe_launch(gpu::entry(square_and_add<T>), block, divide_up(shape.size, block)),
          [=](const Operands<T>& data, cudaStream_t stream) {
            CUDA_CHECK(cudaMemsetAsync(data.total, 0, sizeof(Total<T>), stream));
            launch_per_element(data.size, block, [&](u64 first, u64 count, u32 grid) {
              square_and_add<<<grid, block, 0, stream>>>(data.out + first, count, data.total);
            });
          }};
}

template <class T>
Launcher<T> tuned(const Shape& shape) {
  Shape chosen = shape;
  // On very long arrays, the largest blocks gain up to 1%.
  if (!shape.block && waves_of<T>(shape.size) >= 12) chosen.block = filling_block(max_block);
  return reduction_launcher<true, 4, T, Square>(chosen);
}

template Launcher<float> textbook(const Shape&);
template Launcher<double> textbook(const Shape&);
template Launcher<float> tuned(const Shape&);
template Launcher<double> tuned(const Shape&);

}  // namespace gpubench::square_sum
