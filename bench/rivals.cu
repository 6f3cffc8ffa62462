#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "base/errors.hpp"
#include "kernels/device/cub_calls.cuh"
#include "kernels/device/grid_sum.cuh"
#include "kernels/pi/quick_divide.cuh"
#include "kernels/pi/steps.hpp"
#include "kernels/square/variants.hpp"
#include "rivals.hpp"

namespace gpubench::rivals {

struct SquareInPlace {
  float* x;

  template <class Index>
  __device__ double operator()(Index i) const {
    return x[i] *= x[i];
  }
};

template <class T, class Area>
struct AreaOfStep {
  T width;

  template <class Index>
  __host__ __device__ Area operator()(Index step) const {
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

constexpr u32 large_tile_loads = 16;

/// As in that design, the first thread clears the total, and is trusted to do so before any block
/// ends. This saves a memset.
template <bool Guarded>
__global__ void sum_large_tiles(const int4* x, u32 packs, i64* total) {
  const u32 first = blockIdx.x * large_tile_loads * max_block + threadIdx.x;
  if (first == 0) *total = 0;
  i32 sum = 0;
#pragma unroll
  for (u32 k = 0; k < large_tile_loads; ++k) {
    if (Guarded && first + k * max_block >= packs) continue;
    const int4 four = x[first + k * max_block];
    sum += four.x + four.y + four.z + four.w;
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(reinterpret_cast<unsigned long long*>(total), sum);
}

template <bool Guarded>
Launcher<i32> sum_in_large_tiles(const Shape& shape) {
  constexpr u64 tile = u64{4} * large_tile_loads * max_block;
  if (shape.size % tile != 0 || shape.size > u64{1} << 32)
    throw CaseSkipped("this rival takes only whole tiles, up to 2^32 elements");
  const u32 grid = grid_for(shape.size, tile);
  return {gpu::describe_launch(gpu::entry(sum_large_tiles<Guarded>), max_block, grid),
          [grid](const Operands<i32>& data, cudaStream_t stream) {
            sum_large_tiles<Guarded><<<grid, max_block, 0, stream>>>(
                reinterpret_cast<const int4*>(data.a), static_cast<u32>(data.size / 4), data.total);
            gpu::check_launch();
          }};
}

#if CUB_VERSION >= 300200
/// Hands CUB scratch memory that was allocated ahead of the timing.
struct ReadyScratch {
  void* memory;

  void* allocate(cuda::stream_ref, size_t, size_t = 0) { return memory; }
  void* allocate_sync(size_t, size_t = 0) { return memory; }
  void deallocate(cuda::stream_ref, void*, size_t, size_t = 0) {}
  void deallocate_sync(void*, size_t, size_t = 0) {}
  bool operator==(const ReadyScratch&) const = default;
};

/// The sum of what terms(operands, count) iterates over.
template <class T, class Terms>
Launcher<T> in_one_cub_kernel(const Shape& shape, Terms terms) {
  return cub_reduction<T>(shape, [=](void* scratch, size_t& bytes, const Operands<T>& data,
                                     auto count, cudaStream_t stream) {
    bytes = 1;  // all that this mode asks for
    if (scratch == nullptr) return cudaSuccess;
    const cuda::std::execution::env environment{
        cuda::stream_ref{stream},
        cuda::execution::require(cuda::execution::determinism::not_guaranteed),
        cuda::std::execution::prop{cuda::mr::get_memory_resource, ReadyScratch{scratch}}};
    return cub::DeviceReduce::Sum(terms(data, count), data.total, count, environment);
  });
}
#else
template <class T, class Terms>
Launcher<T> in_one_cub_kernel(const Shape& /*shape*/, Terms /*terms*/) {
  throw CaseSkipped("CUB has a one-kernel reduction only from 3.2 on");
}
#endif

template <class T>
Launcher<T> sum_in_one_cub_kernel(const Shape& shape) {
  return in_one_cub_kernel<T>(shape,
                              [](const Operands<T>& data, auto /*count*/) { return data.a; });
}

template <class T>
Launcher<T> square_then_sum_in_one_cub_kernel(const Shape& shape) {
  return {{},
          [squares = square::with_cub<T>(shape), total = sum_in_one_cub_kernel<T>(shape)](
              const Operands<T>& data, cudaStream_t stream) {
            squares.enqueue(data, stream);
            total.enqueue(data, stream);
          }};
}

template <class T>
Launcher<T> pi_in_one_cub_kernel(const Shape& shape) {
  return in_one_cub_kernel<T>(shape, [](const Operands<T>& /*data*/, auto count) {
    return thrust::make_transform_iterator(
        thrust::counting_iterator<decltype(count)>(0),
        AreaOfStep<T, double>{static_cast<T>(1 / static_cast<double>(count))});
  });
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
        cuda::std::plus<float>{}, AreaOfStep<float, float>{1 / static_cast<float>(count)}, 0.0F,
        stream);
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

template Launcher<i32> sum_in_large_tiles<false>(const Shape&);
template Launcher<i32> sum_in_large_tiles<true>(const Shape&);
template Launcher<i32> sum_in_one_cub_kernel(const Shape&);
template Launcher<float> sum_in_one_cub_kernel(const Shape&);
template Launcher<double> sum_in_one_cub_kernel(const Shape&);
template Launcher<float> square_then_sum_in_one_cub_kernel(const Shape&);
template Launcher<double> square_then_sum_in_one_cub_kernel(const Shape&);
template Launcher<float> pi_in_one_cub_kernel(const Shape&);
template Launcher<double> pi_in_one_cub_kernel(const Shape&);
template Launcher<float> pi_dividing_each_step<float, false>(const Shape&);
template Launcher<float> pi_dividing_each_step<float, true>(const Shape&);
template Launcher<double> pi_dividing_each_step<double, false>(const Shape&);
template Launcher<double> pi_dividing_each_step<double, true>(const Shape&);

}  // namespace gpubench::rivals
