#include <bit>

#include "kernels/common/grid_sum.cuh"
#include "kernels/common/tree_sum.cuh"
#include "kernels/pi/steps.hpp"
#include "kernels/pi/variants.hpp"

namespace gpubench::pi {
namespace {

// textbook: a contiguous run of steps for each thread, a tree for each block, and a second kernel
// over the blocks' sums. The steps that do not divide evenly go, one each, to the first threads.
template <class T>
__global__ void __launch_bounds__(max_block) integrate_runs(u64 steps, T width, double* block_sums) {
  const u64 each = steps / thread_count();
  const u64 extra = steps % thread_count();
  const u64 thread = thread_index();
  const u64 first = thread * each + (thread < extra ? thread : extra);
  const double sum = tree_sum(area_of_steps(first, first + each + (thread < extra ? 1 : 0), width));
  if (threadIdx.x == 0) block_sums[blockIdx.x] = sum;
}

__global__ void add_block_sums(const double* block_sums, u32 count, double* total) {
  double mine = 0;
  for (u64 i = threadIdx.x; i < count; i += blockDim.x) mine += block_sums[i];
  const double sum = tree_sum(mine);
  if (threadIdx.x == 0) *total = sum;
}

// tuned: a grid that fills the GPU, one division for a group of steps (see Batches), and that one
// by the hardware's approximate reciprocal. The denominators lie between 1 and 2^32, so IEEE
// division's care for special values would be wasted on them.
struct QuickDivide {
  __device__ float operator()(float numerator, float denominator) const {
    float reciprocal = 0;  // to within one unit in the last place
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(denominator));
    return numerator * reciprocal;
  }

  __device__ double operator()(double numerator, double denominator) const {
    double rough = 0;  // 20 bits; one third-order step makes them 60
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(denominator));
    const double error = fma(-denominator, rough, 1.0);
    return numerator * fma(rough, fma(error, error, error), rough);
  }
};

template <class T>
__global__ void __launch_bounds__(max_block)
    integrate_batches(u64 steps, const Batches<T> batches, Mailbox mailbox, double* total) {
  if (blockIdx.x >= mailbox.blocks) return;
  const u64 threads = u64{mailbox.blocks} * blockDim.x;
  const u64 batched = steps - steps % Batches<T>::steps;
  double sum = 0;
#pragma unroll 1
  for (u64 first = thread_index() * Batches<T>::steps; first < batched; first += threads * Batches<T>::steps) {
    sum += batches.sum_from(static_cast<double>(first), QuickDivide{});
  }
  sum *= 4 * batches.width();
#pragma unroll 1
  for (u64 step = batched + thread_index(); step < steps; step += threads) {
    sum += step_area(step, static_cast<T>(batches.width()));
  }
  grid_sum(sum, mailbox, total);
}

}  // namespace

template <class T>
Launcher<T> textbook(const Shape& shape) {
  const u32 block = shape.block.value_or(512);
  const u32 grid = shape.grid.value_or(64);
  const u64 shared_bytes = block * sizeof(double);
  const auto block_sums = gpu::allocate_array<double>(Memory::device, grid);
  return {gpu::describe_launch(gpu::entry(integrate_runs<T>), block, grid, shared_bytes),
          [=](const Operands<T>& data, cudaStream_t stream) {
            const auto width = static_cast<T>(1 / static_cast<double>(data.size));
            integrate_runs<<<grid, block, shared_bytes, stream>>>(data.size, width, block_sums.get());
            gpu::check_launch();
            add_block_sums<<<1, block, shared_bytes, stream>>>(block_sums.get(), grid, data.total);
            gpu::check_launch();
          }};
}

template <class T>
Launcher<T> tuned(const Shape& shape) {
  const void* kernel = gpu::entry(integrate_batches<T>);
  const u64 threads = divide_up(shape.size, Batches<T>::steps);
  const u32 block = shape.block.value_or(std::clamp<u64>(std::bit_ceil(threads / gpu::current_device().sms), 128, 512));
  const u32 grid = shape.grid.value_or(std::min<u64>(grid_for(threads, block), gpu::resident_blocks(kernel, block)));
  const MailboxSlots slots(std::min(grid, grid_for(threads, block)));
  return {gpu::describe_launch(kernel, block, grid), [=](const Operands<T>& data, cudaStream_t stream) {
            integrate_batches<<<grid, block, 0, stream>>>(data.size, Batches<T>(data.size), slots.mailbox(),
                                                          data.total);
            gpu::check_launch();
          }};
}

template Launcher<float> textbook(const Shape&);
template Launcher<double> textbook(const Shape&);
template Launcher<float> tuned(const Shape&);
template Launcher<double> tuned(const Shape&);

}  // namespace gpubench::pi
