// A sum over a whole grid in one launch, with no atomic read-modify-write and no fence.
//
// Each block posts its sum to a slot of its own, and one block collects the slots as they fill. The
// sum is its own "ready" flag: an empty slot holds a value that no sum has. The usual scheme, in
// which the last block to take a ticket adds up, makes three round trips to the L2 cache after the
// last load (fence, ticket, read) and starts to collect only then. This makes one, and collects all
// along.
//
// Only that block ever waits. CUDA does not promise that other blocks run meanwhile; every GPU so
// far starts them wherever there is room, so mailbox_blocks() makes sure of room. The order of the
// additions depends on the launch shape alone, so a floating-point total is the same in every run.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "arrays/pattern.hpp"
#include "gpu/block_sum.cuh"
#include "gpu/memory.hpp"

namespace gpubench {

/// A NaN as an f64, and the largest i64.
constexpr u64 empty_slot = 0x7fffffffffffffff;

struct Mailbox {
  u64* slots;  ///< empty before a launch, and again after it
  u32 blocks;  ///< the blocks that have work; the rest of the grid returns at once
  u32 collecting_block;
};

/// Relaxed atomic accesses: they go to the L2 cache, where all the SMs meet, and order nothing
/// else.
__device__ inline u64 peek(const u64* slot) {
  u64 bits = 0;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(bits) : "l"(slot) : "memory");
  return bits;
}

__device__ inline void post(u64* slot, u64 bits) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(slot), "l"(bits) : "memory");
}

/// Adds up `value` over the grid into `*total`. Every thread of the first `mailbox.blocks` blocks
/// must call it.
template <class T>
__device__ void grid_sum(T value, Mailbox mailbox, T* total) {
  const bool collects = blockIdx.x == mailbox.collecting_block;
  if (collects) {
#pragma unroll 1
    for (u32 slot = threadIdx.x + 1; slot < mailbox.blocks; slot += blockDim.x) {
      u64 posted = empty_slot;
      while (posted == empty_slot) posted = peek(mailbox.slots + slot);
      mailbox.slots[slot] = empty_slot;
      value += same_bits<T>(posted);
    }
  }
  value = block_sum(value);
  if (threadIdx.x != 0) return;
  if (collects) {
    *total = value;
  } else {
    // Block 0 uses the slot that the collecting block leaves free.
    const u32 slot = blockIdx.x == 0 ? mailbox.collecting_block : blockIdx.x;
    const u64 bits = same_bits<u64>(value);
    // A sum with the bits of empty_slot is posted as the neighbouring NaN.
    post(mailbox.slots + slot, bits == empty_slot ? bits - 1 : bits);
  }
}

/// How many blocks may share the work, given what the occupancy API says the GPU holds at once.
/// Each launch that runs at the same time has a waiting block. If no other block fits beside those,
/// block 0 does it all, and waits for nothing.
constexpr u32 mailbox_blocks(u32 wanted, u64 resident, u32 concurrent_launches = 1) {
  return resident > concurrent_launches ? wanted : 1;
}

/// The collecting block loads nothing while it waits, and may have a whole SM to itself. So it
/// starts as late as it can: in the life of one wave of blocks, it reads a slot with each thread.
constexpr u32 collecting_block(u32 blocks, u64 resident, u32 threads) {
  const u64 waves_to_collect = blocks / threads + 2;
  return blocks - std::min<u64>(blocks, waves_to_collect * resident);
}

/// Owns the slots for launches of one shape.
class MailboxSlots {
 public:
  explicit MailboxSlots(u32 count, u32 collecting_block = 0)
      : slots_(gpu::allocate_array<u64>(Memory::device, count)),
        mailbox_{slots_.get(), count, collecting_block} {
    gpu::copy_now(slots_.get(), std::vector(count, empty_slot).data(), count * sizeof(u64));
  }

  [[nodiscard]] Mailbox collector() const { return mailbox_; }

 private:
  std::shared_ptr<u64> slots_;
  Mailbox mailbox_;
};

}  // namespace gpubench
