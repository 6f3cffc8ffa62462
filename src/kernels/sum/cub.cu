// sum's `cub` variant: cub::DeviceReduce into a 64-bit total.
#include "arrays/pack.cuh"
#include "kernels/device/cub_calls.cuh"
#include "kernels/sum/variants.hpp"

namespace gpubench::sum {

/// The sum of one pack of four elements, in f32. See gains_from_groups().
struct PackSum {
  static constexpr u32 terms = Pack<float>::width;
  Operands<float> data;

  __device__ double operator()(u64 pack) const {
    float sum = 0;
    if (pack < data.size / terms) {
      for (const float element : load_pack(data.a, pack).lanes) sum += element;
    } else {
      for (u64 i = pack * terms; i < data.size; ++i) sum += data.a[i];
    }
    return sum;
  }
};

Launcher<float> with_cub_in_groups(const Shape& shape) { return cub_sum_of_groups<PackSum>(shape); }

// DeviceReduce accumulates in the type of its output, which is the wide total.
template <class T>
Launcher<T> with_cub(const Shape& shape) {
  if constexpr (std::is_same_v<T, float>) {
    if (gains_from_groups(shape)) return with_cub_in_groups(shape);
  }
  return cub_reduction<T>(shape, [](void* scratch, size_t& bytes, const Operands<T>& data,
                                    auto count, cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch, bytes, data.a, data.total, count, stream);
  });
}

template Launcher<i32> with_cub(const Shape&);
template Launcher<float> with_cub(const Shape&);
template Launcher<double> with_cub(const Shape&);

}  // namespace gpubench::sum
