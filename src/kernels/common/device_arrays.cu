#include <algorithm>

#include "gpu/memory.hpp"
#include "kernels/common/block_sum.cuh"
#include "kernels/common/device_arrays.hpp"
#include "kernels/common/grid.cuh"

namespace gpubench {
namespace {

constexpr u32 array_block = 256;

template <class T>
__global__ void fill(T* array, u64 size, RandomSequence sequence) {
  for (u64 i = thread_index(); i < size; i += thread_count()) array[i] = sequence.at<T>(i);
}

template <class T>
__global__ void digest(const T* array, u64 size, Digest* digests) {
  const u64 first = blockIdx.x * digest_length;
  Digest mine;
  for (u64 i = first + threadIdx.x; i < first + digest_length && i < size; i += blockDim.x) {
    mine.fingerprint += fingerprint(array[i], i);
    mine.sum += array[i];
  }
  const Digest whole{block_sum(mine.fingerprint), block_sum(mine.sum)};
  if (threadIdx.x == 0) digests[blockIdx.x] = whole;
}

}  // namespace

template <class T>
void fill_on_device(T* array, u64 size, RandomSequence sequence) {
  fill<<<grid_for(divide_up(size, 8), array_block), array_block, 0, gpu::current_device().stream>>>(array, size,
                                                                                                    sequence);
  gpu::check_launch();
}

template <class T>
std::vector<Digest> digests_on_device(const T* array, u64 size) {
  std::vector<Digest> digests(divide_up(size, digest_length));
  const auto on_device = gpu::allocate_array<Digest>(Memory::device, digests.size());
  digest<<<grid_for(size, digest_length), array_block, 0, gpu::current_device().stream>>>(array, size, on_device.get());
  gpu::check_launch();
  gpu::copy_now(digests.data(), on_device.get(), digests.size() * sizeof(Digest));
  return digests;
}

template void fill_on_device(float*, u64, RandomSequence);
template void fill_on_device(double*, u64, RandomSequence);
template void fill_on_device(i32*, u64, RandomSequence);
template std::vector<Digest> digests_on_device(const float*, u64);
template std::vector<Digest> digests_on_device(const double*, u64);
template std::vector<Digest> digests_on_device(const i32*, u64);

}  // namespace gpubench
