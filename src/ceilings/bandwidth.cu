// The bandwidth of memory, L2, shared memory and the link to the host. Every access is 16 bytes a
// thread, the most that one instruction moves, and neighbouring threads have neighbouring
// addresses.
//
// A launch passes over its array many times. For memory, each block moves one tile and ends. The
// GPU starts blocks in order, so it works in one narrow, advancing window, which DRAM serves best
// and which no cache can help.
#include <bit>

#include "arrays/pack.cuh"
#include "ceilings/answers.hpp"
#include "ceilings/units.hpp"
#include "gpu/block_sum.cuh"

// NOLINTBEGIN(*-avoid-c-arrays)
namespace gpubench::ceilings {
namespace {

using Pair = ulonglong2;
using Counter = unsigned long long;  // as atomicAdd spells it

constexpr u32 tile_threads = 512;  // divides the 1,024, 1,536 or 2,048 threads that an SM holds
constexpr u64 tile_bytes = tile_threads * sizeof(Pair);

/// Random bits, so that nothing on the way can compress them.
__device__ Pair pair_at(u64 key, u64 index) {
  const u64 bits = scramble(key, index);
  return {bits, bits * bits};
}

/// Every thread of the block calls it.
__device__ void add_to(Counter* total, u64 value) {
  const u64 sum = block_sum(value);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

/// An array has a power of two of tiles, so `last_tile` is also the mask that wraps around it.
__global__ void write_tiles(Pair* array, u32 last_tile, u64 key) {
  const u32 i = (blockIdx.x & last_tile) * tile_threads + threadIdx.x;
  array[i] = pair_at(key, i);
}

/// The load's cache policy and the block size are those of `square`, which a plain copy trails by
/// up to 2%.
__global__ void copy_pairs(Pair* to, const Pair* from, u32 last_pair) {
  const u32 i = (blockIdx.x * blockDim.x + threadIdx.x) & last_pair;
  store_pack(to, i, load_pack_evict_last(from, i));
}

/// A thread has all its loads in flight before it uses the first: the second launch bound stops
/// ptxas from saving registers instead. __ldcg goes past L1.
template <u32 Loads>
__global__ void __launch_bounds__(tile_threads, 1)
    read_tiles(const Pair* array, u32 last_tile, u32 tiles, Counter* total) {
  u64 sum = 0;
#pragma unroll 1
  for (u32 tile = blockIdx.x * Loads; tile < tiles; tile += gridDim.x * Loads) {
    const Pair* first = array + (tile & last_tile) * tile_threads + threadIdx.x;
    Pair pairs[Loads];
#pragma unroll
    for (u32 k = 0; k < Loads; ++k) pairs[k] = __ldcg(first + k * tile_threads);
#pragma unroll
    for (const Pair& pair : pairs) sum += pair.x + pair.y;
  }
  add_to(total, sum);
}

/// A warp's load takes all 32 banks for four clocks, which leaves ample time for the additions.
template <u32 Loads>
__global__ void __launch_bounds__(tile_threads)
    read_shared(const Pair* array, u32 /*last_tile*/, u32 tiles, Counter* total) {
  __shared__ Pair tile[tile_threads];
  tile[threadIdx.x] = array[threadIdx.x];
  const auto address = static_cast<u32>(__cvta_generic_to_shared(tile + threadIdx.x));
  u64 sum = 0;
#pragma unroll 1
  for (u32 done = blockIdx.x * Loads; done < tiles; done += gridDim.x * Loads) {
#pragma unroll
    for (u32 k = 0; k < Loads; ++k) {
      Pair pair;  // a volatile load in C++ would be split in two
      asm volatile("ld.volatile.shared.v2.u64 {%0, %1}, [%2];"
                   : "=l"(pair.x), "=l"(pair.y)
                   : "r"(address)
                   : "memory");
      sum += pair.x + pair.y;
    }
  }
  add_to(total, sum);
}

// The checks' kernels.

__global__ void count_wrong(const Pair* array, u64 key, Counter* total) {
  const Pair pair = array[thread_index()];
  const Pair right = pair_at(key, thread_index());
  add_to(total, pair.x != right.x || pair.y != right.y ? 1 : 0);
}

__global__ void sum_of_pattern(u64 key, Counter* total) {
  const Pair pair = pair_at(key, thread_index());
  add_to(total, pair.x + pair.y);
}

/// A number on the GPU that kernels add to.
struct Total {
  std::shared_ptr<Counter> counter = uploaded<Counter>({0});

  void clear() const { CUDA_CHECK(cudaMemsetAsync(counter.get(), 0, sizeof(Counter))); }
  [[nodiscard]] u64 read() const {
    gpu::check_launch();
    u64 value = 0;
    gpu::copy_now(&value, counter.get(), sizeof value);
    return value;
  }
};

/// An array in device or pinned memory, filled with a key's pattern.
struct Tiles {
  Tiles(Memory memory, u64 bytes, u64 key)
      : allocation(gpu::allocate(memory, bytes)),
        pairs(static_cast<Pair*>(allocation.get())),
        count(static_cast<u32>(bytes / tile_bytes)) {
    if (memory == Memory::pinned) CUDA_CHECK(cudaHostGetDevicePointer(&pairs, pairs, 0));
    write(key, count);
  }

  void write(u64 key, u32 tiles) const {
    write_tiles<<<tiles, tile_threads>>>(pairs, count - 1, key);
    gpu::check_launch();
  }

  gpu::Allocation allocation;
  Pair* pairs;  ///< as the GPU addresses them
  u32 count;
};

/// A case whose run must leave the key's pattern in `to`.
BoundCase filling(const Tiles& to, u64 key) {
  return {.poison = [=] { to.write(~key, to.count); },
          .check = [=, wrong = Total()]() -> Check {
            wrong.clear();
            count_wrong<<<to.count, tile_threads>>>(to.pairs, key, wrong.counter.get());
            const u64 bytes = wrong.read() * sizeof(Pair);
            if (bytes == 0) return {};
            return {.fault = Reason{Cause::mismatch,
                                    "up to " + std::to_string(bytes) + " bytes are wrong"}};
          }};
}

BoundCase bind_transfer(const Request& request, Memory source, Memory target) {
  const Tiles from(source, request.size, request.seed);
  const Tiles to(target, request.size, request.seed);
  BoundCase bound = filling(to, request.seed);
  bound.run = [=] { gpu::copy(to.allocation.get(), from.allocation.get(), request.size, nullptr); };
  return bound;
}

}  // namespace

BoundCase bind_read(const Request& request) {
  const auto tiles = static_cast<u32>(request.size / tile_bytes);
  auto kernel = read_tiles<8>;
  u32 grid = tiles / 8;
  u64 span = memory_span_bytes;
  if (request.resource != Resource::memory) {
    // A large L2 is two halves, and each keeps its own copy of what its SMs read.
    const bool l2 = request.resource == Resource::l2;
    span = l2 ? std::max(std::bit_floor(gpu::current_device().l2_bytes / 3), 16 * tile_bytes)
              : tile_bytes;
    kernel = l2 ? read_tiles<16> : read_shared<32>;
    grid = static_cast<u32>(gpu::resident_blocks(gpu::entry(kernel), tile_threads));
  }
  const Tiles array(Memory::device, std::min(span, request.size), request.seed);
  const Total total;
  sum_of_pattern<<<array.count, tile_threads>>>(request.seed, total.counter.get());
  const u64 expected = total.read() * (tiles / array.count);

  BoundCase bound{gpu::describe_launch(gpu::entry(kernel), tile_threads, grid)};
  bound.reset = [=] { total.clear(); };
  bound.run = [=] {
    kernel<<<grid, tile_threads>>>(array.pairs, array.count - 1, tiles, total.counter.get());
    gpu::check_launch();
  };
  bound.check = [=]() -> Check {
    if (total.read() == expected) return {};
    return {.fault = Reason{Cause::mismatch, "what was read does not add up to what was written"}};
  };
  return bound;
}

BoundCase bind_write(const Request& request) {
  const auto tiles = static_cast<u32>(request.size / tile_bytes);
  const Tiles to(Memory::device, std::min(memory_span_bytes, request.size), request.seed);
  BoundCase bound = filling(to, request.seed);
  bound.launch = gpu::describe_launch(gpu::entry(write_tiles), tile_threads, tiles);
  bound.run = [=] { to.write(request.seed, tiles); };
  return bound;
}

/// Half of the size is read, and half is written.
BoundCase bind_copy(const Request& request) {
  const u32 block = has_fast_memory() ? 256 : filling_block(max_block);
  const u32 grid = grid_for(request.size / 2 / sizeof(Pair), block);
  const u64 bytes = std::min(memory_span_bytes, request.size) / 2;
  const Tiles from(Memory::device, bytes, request.seed);
  const Tiles to(Memory::device, bytes, request.seed);
  BoundCase bound = filling(to, request.seed);
  bound.launch = gpu::describe_launch(gpu::entry(copy_pairs), block, grid);
  bound.run = [=] {
    copy_pairs<<<grid, block>>>(to.pairs, from.pairs, to.count * tile_threads - 1);
    gpu::check_launch();
  };
  return bound;
}

BoundCase bind_to_device(const Request& request) {
  return bind_transfer(request, Memory::pinned, Memory::device);
}

BoundCase bind_to_host(const Request& request) {
  return bind_transfer(request, Memory::device, Memory::pinned);
}

}  // namespace gpubench::ceilings
// NOLINTEND(*-avoid-c-arrays)
