#include "host/pages.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "core/units.hpp"

namespace gpubench::host {

std::shared_ptr<void> allocate_pages(u64 bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    const std::string cause = std::strerror(errno);
    throw CaseSkipped(formatted("the system refused {} of host memory: {}", bytes_text(bytes), cause));
  }
  madvise(pages, bytes, MADV_HUGEPAGE);
  return {pages, [bytes](void* address) { munmap(address, bytes); }};
}

}  // namespace gpubench::host
