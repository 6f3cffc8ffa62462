#include "kernels/common/inputs.hpp"

#include <algorithm>
#include <cstdlib>

#include "gpu/memory.hpp"
#include "gpu/timeline.hpp"
#include "host/facts.hpp"
#include "host/simd.hpp"
#include "host/threads.hpp"
#include "kernels/common/device_arrays.hpp"

namespace gpubench {
namespace {

/// What srand(seed) and rand() give, from a state of our own that no library can advance.
std::vector<i32> rand_sequence(u64 seed, u64 size) {
  std::array<char, 128> state{};
  random_data generator{};
  initstate_r(static_cast<unsigned>(seed), state.data(), state.size(), &generator);
  std::vector<i32> draws(size);
  for (i32& draw : draws) random_r(&generator, &draw);
  return draws;
}

}  // namespace

template <class T>
Inputs<T>::Inputs(const Recipe<T>& recipe, u64 size, const Settings& settings)
    : recipe_(recipe), size_(size), seed_(settings.seed) {
  if (settings.input == Input::classic) draws_ = rand_sequence(seed_, size);
}

template <class T>
void Inputs<T>::generate(u32 input, u64 first, std::span<T> elements) const {
  if (!draws_.empty()) {
    for (u64 i = 0; i < elements.size(); ++i) elements[i] = recipe_.classic(input, first + i, draws_[first + i]);
    return;
  }
  host::with_simd([random = sequence(input), first, out = elements.data(), count = elements.size()](auto /*isa*/) {
    const RandomSequence local = random;
    for (u64 i = 0; i < count; ++i) out[i] = local.at<T>(first + i);
  });
}

template <class T>
void Inputs<T>::generate_in_parallel(u32 input, u64 first, std::span<T> elements) const {
  host::in_parallel(elements.size(), 64 * KiB, host::usable_threads(), [&](host::Share share) {
    generate(input, first + share.first, elements.subspan(share.first, share.end - share.first));
  });
}

template <class T>
void Inputs<T>::fill_host(u32 input, T* array) const {
  const gpu::Range range("input");
  generate_in_parallel(input, 0, {array, size_});
}

template <class T>
void Inputs<T>::fill_device(u32 input, T* array) const {
  const gpu::Range range("input");
  if (draws_.empty()) {
    fill_on_device(array, size_, sequence(input));
    return;
  }
  std::vector<T> piece;
  for (u64 first = 0; first < size_; first += piece.size()) {
    piece.resize(std::min(size_ - first, 2 * MiB));
    generate_in_parallel(input, first, piece);
    gpu::copy_now(array + first, piece.data(), piece.size() * sizeof(T));
  }
}

template class Inputs<float>;
template class Inputs<double>;
template class Inputs<i32>;

}  // namespace gpubench
