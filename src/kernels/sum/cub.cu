#include "kernels/device/cub_calls.cuh"
#include "kernels/sum/variants.hpp"

namespace gpubench::sum {

// DeviceReduce accumulates in the type of its output, which is the wide total.
template <class T>
Launcher<T> with_cub(const Shape& shape) {
  return cub_reduction<T>(shape, [](void* scratch, size_t& bytes, const Operands<T>& data,
                                    auto count, cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch, bytes, data.a, data.total, count, stream);
  });
}

template Launcher<i32> with_cub(const Shape&);
template Launcher<float> with_cub(const Shape&);
template Launcher<double> with_cub(const Shape&);

}  // namespace gpubench::sum
