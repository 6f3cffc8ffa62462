// Gets data to a GPU variant, and its answer back, wherever the data lies.
#pragma once

#include <functional>
#include <string>

#include "kernels/common/launcher.hpp"

namespace gpubench {

constexpr int poison_byte = 0xff;  ///< NaN as a float, -1 as an integer

/// A variant bound to its data. `run` owns whatever buffers it needs.
struct Staged {
  Launch launch;
  std::string route;
  std::function<void()> run;
  /// Spoils what `run` keeps of an answer on the GPU, so that a stale one cannot be copied back as new.
  std::function<void()> poison = [] {};
};

enum class Transfers {
  plain,  ///< copy, compute, copy; managed pages come as the kernel touches them
  tuned,  ///< copies overlap the compute; managed pages are prefetched
};

/// Asks the runtime what each pointer is. Device and managed memory are used where they are, on
/// the GPU that owns them; only host memory is copied.
template <class T>
Staged stage(const Operands<T>& data, GpuVariant<T> variant, const Shape& shape, Transfers transfers);

}  // namespace gpubench
