// The interface of a GPU variant: a function from a Shape to a Launcher.
#pragma once

#include <functional>
#include <optional>

#include "gpu/device.hpp"
#include "kernels/operands.hpp"
#include "model/result.hpp"

namespace gpubench {

constexpr u32 textbook_block = 256;

/// The size and launch that a GPU variant is asked for. The variant chooses any that are empty.
struct Shape {
  u64 size = 0;
  std::optional<u32> block;
  std::optional<u32> grid;
  u32 repeat = 1;
  u32 concurrent_launches = 1;  ///< how many launchers of this shape may run at once
};

/// A GPU variant, ready to run. `enqueue` owns its scratch memory, so nothing is allocated while it
/// is timed. It accepts operands of any size up to the shape's, in memory that the GPU can access.
template <class T>
struct Launcher {
  Launch launch;
  std::function<void(const Operands<T>&, cudaStream_t)> enqueue;
};

template <class T>
using GpuVariant = Launcher<T> (*)(const Shape&);

}  // namespace gpubench
