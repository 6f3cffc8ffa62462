// Gets data to a GPU variant, and its answer back, wherever the data lies.
#pragma once

#include "arrays/elements.hpp"
#include "kernels/launcher.hpp"
#include "measure/benchmark.hpp"

namespace gpubench {

enum class Transfers {
  plain,  ///< copy, compute, copy; managed pages come as the kernel touches them
  tuned,  ///< copies overlap the compute; managed pages are prefetched
};

/// Asks the runtime what each pointer is. Device and managed memory are used where they are, on
/// the GPU that owns them; only host memory is copied. The case has its launch, route and run, and
/// a poison() that spoils what it keeps of an answer on the GPU, so that a stale one cannot be
/// copied back as new.
template <class T>
BoundCase stage(const Operands<T>& data, GpuVariant<T> variant, const Shape& shape,
                Transfers transfers);

}  // namespace gpubench
