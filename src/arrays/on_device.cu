#include "arrays/typed.hpp"
#include "gpu/block_sum.cuh"
#include "gpu/memory.hpp"

namespace gpubench {
namespace {

constexpr u32 array_block = 256;

template <class T>
__global__ void fill_elements(T* array, u64 count, Pattern pattern) {
  for (u64 i = thread_index(); i < count; i += thread_count()) array[i] = pattern.at<T>(i);
}

/// A block for each piece. The scans come in empty.
template <class T>
__global__ void scan_elements(const T* array, u64 count, Expected expected, Scan* pieces) {
  const u64 first = blockIdx.x * piece_length;
  Scan mine;
  for (u64 i = first + threadIdx.x; i < first + piece_length && i < count; i += blockDim.x)
    scan_element(mine, array, i, expected);
  Scan& ours = pieces[blockIdx.x];
  atomicMin(reinterpret_cast<unsigned long long*>(&ours.first_difference), mine.first_difference);
  const auto total = [&](auto Scan::* field) {
    const auto sum = block_sum(mine.*field);
    if (threadIdx.x == 0) ours.*field = sum;
    __syncthreads();
  };
  total(&Scan::differences);
  total(&Scan::sum);
  total(&Scan::magnitude);
  total(&Scan::fingerprint);
}

}  // namespace

void fill_on_device(Elements elements, Pattern pattern) {
  with_type(elements, [&](auto* array) {
    fill_elements<<<grid_for(elements.count, 8 * array_block), array_block, 0,
                    gpu::current_device().stream>>>(array, elements.count, pattern);
  });
  gpu::check_launch();
}

void scan_on_device(Elements elements, Expected expected, std::vector<Scan>& pieces) {
  const u64 bytes = pieces.size() * sizeof(Scan);
  const auto on_device = gpu::allocate_array<Scan>(Memory::device, pieces.size());
  gpu::copy_now(on_device.get(), pieces.data(), bytes);
  with_type(elements, [&](const auto* array) {
    scan_elements<<<grid_for(elements.count, piece_length), array_block, 0,
                    gpu::current_device().stream>>>(array, elements.count, expected,
                                                    on_device.get());
  });
  gpu::check_launch();
  gpu::copy_now(pieces.data(), on_device.get(), bytes);
}

}  // namespace gpubench
