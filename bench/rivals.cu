#include <thrust/iterator/counting_iterator.h>

#include "kernels/device/cub_calls.cuh"
#include "kernels/device/grid_sum.cuh"
#include "kernels/pi/quick_divide.cuh"
#include "kernels/pi/steps.hpp"
#include "rivals.hpp"

namespace gpubench::rivals {

struct SquareInPlace {
  float* x;

  template <class Index>
  __device__ double operator()(Index i) const {
    return x[i] *= x[i];
  }
};

struct NarrowStepArea {
  float width;

  template <class Index>
  __device__ float operator()(Index step) const {
    return pi::step_area(step, width);
  }
};

/// The steps must be a multiple of 128, as the default is.
template <class T, bool Approximate>
__global__ void __launch_bounds__(max_block)
    divide_each_step(u64 steps, double width, Mailbox mailbox, double* total) {
  constexpr u32 batch = 128;
  constexpr u32 run = 16;  // summed in T
  double sum = 0;
  for (u64 first = thread_index() * batch; first < steps; first += thread_count() * batch) {
    const auto start = static_cast<T>((static_cast<double>(first) + 0.5) * width);
    T batch_sum = 0;
#pragma unroll
    for (u32 k = 0; k < batch; k += run) {
      T run_sum = 0;
#pragma unroll
      for (u32 step = k; step < k + run; ++step) {
        const T x = start + static_cast<T>(step) * static_cast<T>(width);
        run_sum += Approximate ? pi::QuickDivide{}(T{1}, 1 + x * x) : 1 / (1 + x * x);
      }
      batch_sum += run_sum;
    }
    sum += batch_sum;
  }
  grid_sum(4 * width * sum, mailbox, total);
}

Launcher<float> square_sum_in_one_cub_pass(const Shape& shape) {
  return cub_reduction<float>(shape, [](void* scratch, size_t& bytes, const Operands<float>& data,
                                        auto count, cudaStream_t stream) {
    return cub::DeviceReduce::TransformReduce(
        scratch, bytes, thrust::counting_iterator<decltype(count)>(0), data.total, count,
        cuda::std::plus<double>{}, SquareInPlace{data.out}, 0.0, stream);
  });
}

Launcher<float> pi_with_narrow_cub_total(const Shape& shape) {
  return cub_reduction<float>(shape, [](void* scratch, size_t& bytes, const Operands<float>& data,
                                        auto count, cudaStream_t stream) {
    return cub::DeviceReduce::TransformReduce(
        scratch, bytes, thrust::counting_iterator<decltype(count)>(0), data.total, count,
        cuda::std::plus<float>{}, NarrowStepArea{1 / static_cast<float>(count)}, 0.0F, stream);
  });
}

template <class T, bool Approximate>
Launcher<T> pi_dividing_each_step(const Shape& /*shape*/) {
  const u32 grid = gpu::current_device().sms;
  return {gpu::describe_launch(gpu::entry(divide_each_step<T, Approximate>), max_block, grid),
          [grid, slots = MailboxSlots(grid)](const Operands<T>& data, cudaStream_t stream) {
            divide_each_step<T, Approximate><<<grid, max_block, 0, stream>>>(
                data.size, 1 / static_cast<double>(data.size), slots.collector(), data.total);
            gpu::check_launch();
          }};
}

template Launcher<float> pi_dividing_each_step<float, false>(const Shape&);
template Launcher<float> pi_dividing_each_step<float, true>(const Shape&);
template Launcher<double> pi_dividing_each_step<double, false>(const Shape&);
template Launcher<double> pi_dividing_each_step<double, true>(const Shape&);

}  // namespace gpubench::rivals
