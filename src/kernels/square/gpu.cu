// No pointer here is __restrict__. That y may be x is what obliges the compiler to load, square and
// store again in each of --repeat's passes.
#include "kernels/common/elementwise.cuh"
#include "kernels/square/variants.hpp"

namespace gpubench::square {
namespace {

// textbook: a grid-stride loop, one element a step, so that any grid covers any size.
template <class T>
__global__ void __launch_bounds__(max_block) square_elements(const T* x, T* y, u64 size, u32 repeat) {
  for (u64 i = thread_index(); i < size; i += thread_count()) {
    for (u32 pass = 0; pass < repeat; ++pass) y[i] = x[i] * x[i];
  }
}

// tuned: sixteen bytes a thread, which puts enough loads in flight to fill the memory bus.
template <class T, Portion Each>
__global__ void __launch_bounds__(max_block) square_packs(const T* x, T* y, u64 size, u32 repeat) {
  for (u32 pass = 0; pass < (Each == Portion::strides ? repeat : 1); ++pass) {
    map_packs<Each>([](T value) { return value * value; }, y, size, x);
  }
}

/// On arrays that fill the GPU but are not much larger than its L2, twice the loads in flight gain up to
/// 4%. On longer ones they lose as much.
template <class T>
bool gains_from_two_packs(u64 size) {
  const gpu::Device& device = gpu::current_device();
  return size / Pack<T>::width >= u64{2} * device.sms * device.threads_per_sm &&
         size * sizeof(T) <= device.l2_bytes * 3 / 2;
}

template <class T>
Launcher<T> launcher(void (*kernel)(const T*, T*, u64, u32), u32 block, u32 grid) {
  return {gpu::describe_launch(gpu::entry(kernel), block, grid), [=](const Operands<T>& data, cudaStream_t stream) {
            kernel<<<grid, block, 0, stream>>>(data.a, data.out, data.size, data.repeat);
            gpu::check_launch();
          }};
}

}  // namespace

template <class T>
Launcher<T> textbook(const Shape& shape) {
  const u32 block = shape.block.value_or(textbook_block);
  const u32 grid = shape.grid.value_or(std::min(grid_for(shape.size, block), 32 * gpu::current_device().sms));
  return launcher(square_elements<T>, block, grid);
}

template <class T>
Launcher<T> tuned(const Shape& shape) {
  if (!shape.grid && shape.repeat == 1 && gains_from_two_packs<T>(shape.size)) {
    const u32 block = shape.block.value_or(512);
    const u32 grid = grid_for(shape.size / Pack<T>::width, 2 * block) + 1;  // the last takes what is short of a pack
    return launcher(square_packs<T, Portion::two_packs>, block, grid);
  }
  const auto [block, grid, strides] = elementwise_shape<T>(shape, 256);
  return launcher(strides || shape.repeat > 1 ? square_packs<T, Portion::strides> : square_packs<T, Portion::one_pack>,
                  block, grid);
}

template Launcher<float> textbook(const Shape&);
template Launcher<double> textbook(const Shape&);
template Launcher<float> tuned(const Shape&);
template Launcher<double> tuned(const Shape&);

}  // namespace gpubench::square
