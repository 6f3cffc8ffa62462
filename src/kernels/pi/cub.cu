#include <thrust/iterator/counting_iterator.h>

#include "kernels/device/cub_calls.cuh"
#include "kernels/pi/steps.hpp"
#include "kernels/pi/variants.hpp"

namespace gpubench::pi {

template <class T>
struct StepArea {
  T width;

  template <class Index>
  __device__ double operator()(Index step) const {
    return step_area(step, width);
  }
};

template <class T>
Launcher<T> with_cub(const Shape& shape) {
  return cub_reduction<T>(shape, [](void* scratch, size_t& bytes, const Operands<T>& data,
                                    auto count, cudaStream_t stream) {
    const StepArea<T> area{static_cast<T>(1 / static_cast<double>(count))};
    return cub::DeviceReduce::TransformReduce(
        scratch, bytes, thrust::counting_iterator<decltype(count)>(0), data.total, count,
        cuda::std::plus<double>{}, area, 0.0, stream);
  });
}

template Launcher<float> with_cub(const Shape&);
template Launcher<double> with_cub(const Shape&);

}  // namespace gpubench::pi
