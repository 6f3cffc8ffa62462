#include "kernels/add/variants.hpp"
#include "kernels/device/cub_calls.cuh"

namespace gpubench::add {

template <class T>
Launcher<T> with_cub(const Shape& /*shape*/) {
  return cub_transform<T>([](const Operands<T>& data, i64 count, cudaStream_t stream) {
    return cub::DeviceTransform::Transform(cuda::std::make_tuple(data.a, data.b), data.out, count,
                                           cuda::std::plus<T>{}, stream);
  });
}

template Launcher<float> with_cub(const Shape&);
template Launcher<double> with_cub(const Shape&);

}  // namespace gpubench::add
