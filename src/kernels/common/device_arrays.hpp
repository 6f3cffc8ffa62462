// Fills and summarises arrays where they lie on the GPU, so that a large case needs no copy on the host.
#pragma once

#include <vector>

#include "kernels/common/random.hpp"

namespace gpubench {

/// Queued on the current GPU's stream.
template <class T>
void fill_on_device(T* array, u64 size, RandomSequence sequence);

constexpr u64 digest_length = u64{1} << 16;

/// A summary of `digest_length` elements.
struct Digest {
  u64 fingerprint = 0;  ///< the sum of their fingerprints
  double sum = 0;
};

/// Any change to an element's bits changes its fingerprint, and so the digest. Changes to several
/// elements cancel one time in 2^64.
template <class T>
HOST_DEVICE u64 fingerprint(T element, u64 index) {
  return scramble(same_bits<std::conditional_t<sizeof(T) == 8, u64, u32>>(element), index);
}

template <class T>
std::vector<Digest> digests_on_device(const T* array, u64 size);

}  // namespace gpubench
