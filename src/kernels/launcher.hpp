// What a GPU variant is given, and what it gives back.
#pragma once

#include <functional>
#include <optional>

#include "gpu/device.hpp"
#include "kernels/operands.hpp"
#include "model/result.hpp"

namespace gpubench {

constexpr u32 textbook_block = 256;

/// Whether each SM has much bandwidth to fill, which changes the best block: an H100's has 25 GB/s,
/// an H200's 36.
inline bool has_fast_memory() {
  const gpu::Device& device = gpu::current_device();
  return gpu::peak_bytes_per_s(device.index).value_or(0) / device.sms > 30e9;
}

/// What a GPU variant is asked to do. What is empty is the variant's to choose.
struct Shape {
  u64 size = 0;
  std::optional<u32> block;
  std::optional<u32> grid;
  u32 repeat = 1;
};

/// A GPU variant, ready to run. `enqueue` owns its scratch memory, so nothing allocates while
/// timed. It takes operands of any size up to the shape's, in memory that the GPU can reach.
template <class T>
struct Launcher {
  Launch launch;
  std::function<void(const Operands<T>&, cudaStream_t)> enqueue;
};

template <class T>
using GpuVariant = Launcher<T> (*)(const Shape&);

}  // namespace gpubench
