// Other ways to do the built-in kernels' work, which the figures in results/README.md are set
// against.
#pragma once

#include "kernels/launcher.hpp"

namespace gpubench::rivals {

/// The `cub` variants, with the reduction that CUB has had since 3.2: a memset, and one kernel that
/// adds to the total atomically, in no fixed order. With an older CUB they are skipped.
template <class T>
Launcher<T> sum_in_one_cub_kernel(const Shape& shape);
template <class T>
Launcher<T> square_then_sum_in_one_cub_kernel(const Shape& shape);
template <class T>
Launcher<T> pi_in_one_cub_kernel(const Shape& shape);

/// The fastest published design for a sum, that of github.com/pranjalssh/fast.cu: blocks of 1,024
/// threads, sixteen 16-byte loads a thread, 32-bit sums, and one atomic add a block. Only that add
/// has 64 bits here, so that it is right for small values. The original guards each load with a
/// bounds check. That changes how many loads are in flight, so both forms are timed.
template <bool Guarded>
Launcher<i32> sum_in_large_tiles(const Shape& shape);

/// square-sum bent into one CUB call, by a store inside TransformReduce's functor.
Launcher<float> square_sum_in_one_cub_pass(const Shape& shape);

/// CUB's pi with an f32 total: faster than the `cub` variant, which keeps an f64 one like all the
/// others.
Launcher<float> pi_with_narrow_cub_total(const Shape& shape);

/// pi with tuned's launch and batches, but a division for every step: IEEE's, or the approximate
/// one.
template <class T, bool Approximate>
Launcher<T> pi_dividing_each_step(const Shape& shape);

}  // namespace gpubench::rivals
