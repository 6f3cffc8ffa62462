// The GPU variants, which nvcc compiles, for kernel.cpp to list.
#pragma once

#include "kernels/launcher.hpp"

namespace gpubench::pi {

template <class T>
Launcher<T> textbook(const Shape& shape);
template <class T>
Launcher<T> tuned(const Shape& shape);
template <class T>
Launcher<T> with_cub(const Shape& shape);
/// What `cub` is for a long f32 sum, on a card with slow f64.
Launcher<float> with_cub_in_groups(const Shape& shape);

}  // namespace gpubench::pi
