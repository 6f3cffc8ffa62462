// A sum of integers over a grid, by atomic adds that also count the blocks.
//
// Integer addition needs no fixed order. Each block adds its sum to a word whose low bits count the
// blocks that have added, so the atomic's result tells a block whether it was the last. One word
// cannot hold both a 64-bit total and the count, so the sum's low and high bits have a word each.
// This is 0.3 to 1 µs quicker than grid_sum.cuh's mailbox.
#pragma once

#include <array>

#include "kernels/device/grid_sum.cuh"

namespace gpubench {

struct CountedSum {
  static constexpr u32 count_bits = 20;
  static constexpr u32 max_blocks = (1U << count_bits) - 1;
  /// So few that the low word cannot overflow. The high word may: it loses only bits past the 64th.
  static constexpr u32 low_bits = 64 - 2 * count_bits;

  u64* words;  ///< the low word and the high one: 0 before a launch, and again after it
  u32 blocks;

  /// What a block adds to a word: its part of the sum, and a count of one.
  __device__ static u64 low_term(i64 sum) { return term(sum & ((1 << low_bits) - 1)); }
  __device__ static u64 high_term(i64 sum) { return term(sum >> low_bits); }
  __device__ static u64 term(i64 part) { return (static_cast<u64>(part) << count_bits) + 1; }

  /// Returns what the word holds afterwards.
  __device__ static u64 add(u64* word, u64 term) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(word), term) + term;
  }

  [[nodiscard]] __device__ bool is_complete(u64 word) const {
    return word % (1U << count_bits) == blocks;
  }

  __device__ static i64 sum_of(u64 low, u64 high) {
    return static_cast<i64>((high >> count_bits << low_bits) + (low >> count_bits));
  }
};

/// Adds up `value` over the grid into `*total`. Every thread of the first `counted.blocks` blocks
/// must call it.
__device__ inline void grid_sum(i64 value, CountedSum counted, i64* total) {
  value = block_sum(value);
  if (threadIdx.x != 0) return;
  if (counted.blocks == 1) {
    *total = value;
    return;
  }
  u64 high = CountedSum::add(counted.words + 1, CountedSum::high_term(value));
  const u64 low = CountedSum::add(counted.words, CountedSum::low_term(value));
  if (!counted.is_complete(low)) return;
  // Another block's two adds may have arrived out of order.
  while (!counted.is_complete(high)) high = peek(counted.words + 1);
  *total = CountedSum::sum_of(low, high);
  post(counted.words, 0);
  post(counted.words + 1, 0);
}

/// The same words, for a grid that is larger than the GPU holds. There, a block that waits for its
/// atomics keeps the next from starting, and two requests a block are more than one address can
/// serve: on an H200 that costs 3 to 5%. So two lanes add in one request, without waiting for the
/// result, and the last block of the grid polls the words. Blocks need two threads or more.
struct PolledSum : CountedSum {};

__device__ inline void grid_sum(i64 value, PolledSum polled, i64* total) {
  constexpr u32 two_lanes = 0b11;
  value = block_sum(value);
  if (threadIdx.x >= 2) return;
  value = __shfl_sync(two_lanes, value, 0);
  u64* word = polled.words + threadIdx.x;
  const u64 term = threadIdx.x == 0 ? CountedSum::low_term(value) : CountedSum::high_term(value);
  if (blockIdx.x != polled.blocks - 1) {
    CountedSum::add(word, term);
    return;
  }
  u64 sum = 0;
  while (!polled.is_complete(sum)) sum = peek(word) + term;
  post(word, 0);
  const u64 high = __shfl_sync(two_lanes, sum, 1);
  if (threadIdx.x == 0) *total = CountedSum::sum_of(sum, high);
}

/// Owns the words for launches of one shape.
template <class Collector>
class CountedSumWords {
 public:
  explicit CountedSumWords(u32 blocks)
      : words_(gpu::allocate_array<u64>(Memory::device, 2)), blocks_(blocks) {
    const std::array<u64, 2> zeros{};
    gpu::copy_now(words_.get(), zeros.data(), sizeof zeros);
  }

  [[nodiscard]] Collector collector() const { return {CountedSum{words_.get(), blocks_}}; }

 private:
  std::shared_ptr<u64> words_;
  u32 blocks_;
};

}  // namespace gpubench
