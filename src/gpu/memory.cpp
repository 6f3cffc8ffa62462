#include "gpu/memory.hpp"

#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "core/units.hpp"
#include "gpu/device.hpp"
#include "gpu/scrubbing.hpp"
#include "gpu/stream.hpp"
#include "gpu/timeline.hpp"
#include "host/pages.hpp"

namespace gpubench::gpu {
namespace {

// Registering huge pages is many times quicker than cudaHostAlloc, and the result is the same to a copy.
Allocation allocate_pinned(u64 bytes) {
  if (attribute(cudaDevAttrHostRegisterSupported, current_device().index) == 0) {
    void* pointer = nullptr;
    CUDA_CHECK(cudaHostAlloc(&pointer, bytes, cudaHostAllocPortable | cudaHostAllocMapped));
    return {pointer, [](void* address) {
              if (!is_abandoned()) cudaFreeHost(address);
            }};
  }
  const Allocation pages = host::allocate_pages(bytes);
  CUDA_CHECK(cudaHostRegister(pages.get(), bytes, cudaHostRegisterPortable | cudaHostRegisterMapped));
  return {pages.get(), [pages](void* address) {
            if (!is_abandoned()) cudaHostUnregister(address);
          }};
}

Allocation allocate_on_gpu(Memory memory, u64 bytes) {
  // Managed memory past what is free does not fail: it thrashes, and can hang the GPU. Small device
  // allocations are spared the question, which costs more than they do.
  if (memory == Memory::managed || bytes >= 2 * MiB) {
    if (const u64 free = free_device_bytes(); bytes > free) {
      throw CaseSkipped(formatted("needs {} more of GPU memory, and {} is free", bytes_text(bytes), bytes_text(free)));
    }
  }
  void* pointer = nullptr;
  if (memory == Memory::device) {
    CUDA_CHECK(cudaMalloc(&pointer, bytes));
  } else if (attribute(cudaDevAttrConcurrentManagedAccess, current_device().index) != 0) {
    CUDA_CHECK(cudaMallocManaged(&pointer, bytes, cudaMemAttachGlobal));
  } else {
    throw CaseSkipped("this GPU and system cannot migrate managed memory on demand");
  }
  return {pointer, [bytes](void* address) {
            if (!is_abandoned()) cudaFree(address);
            note_freed(bytes);
          }};
}

}  // namespace

Allocation allocate(Memory memory, u64 bytes) {
  if (bytes == 0) return nullptr;
  const Range range("allocate");
  if (memory == Memory::pageable) return host::allocate_pages(bytes);
  return memory == Memory::pinned ? allocate_pinned(bytes) : allocate_on_gpu(memory, bytes);
}

u64 free_device_bytes() {
  size_t free = 0;
  size_t total = 0;
  CUDA_CHECK(cudaMemGetInfo(&free, &total));
  return free;
}

Location locate(const void* pointer) {
  cudaPointerAttributes attributes{};
  CUDA_CHECK(cudaPointerGetAttributes(&attributes, pointer));
  switch (attributes.type) {
    case cudaMemoryTypeDevice:
      return {Memory::device, attributes.device};
    case cudaMemoryTypeManaged:
      return {Memory::managed, attributes.device};
    case cudaMemoryTypeHost:
      return {Memory::pinned, std::nullopt};
    default:
      return {Memory::pageable, std::nullopt};
  }
}

void copy(void* to, const void* from, u64 bytes, cudaStream_t stream) {
  const Range range("copy");
  CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

void copy_now(void* to, const void* from, u64 bytes) {
  copy(to, from, bytes, current_device().stream);
  wait_for(current_device().stream);
}

void prefetch(const void* managed, u64 bytes, std::optional<int> device, cudaStream_t stream) {
  const Range range("prefetch");
#if CUDART_VERSION >= 13000
  const cudaMemLocation target{.type = device ? cudaMemLocationTypeDevice : cudaMemLocationTypeHost,
                               .id = device.value_or(0)};
  CUDA_CHECK(cudaMemPrefetchAsync(managed, bytes, target, 0, stream));
#else
  CUDA_CHECK(cudaMemPrefetchAsync(managed, bytes, device.value_or(cudaCpuDeviceId), stream));
#endif
}

}  // namespace gpubench::gpu
