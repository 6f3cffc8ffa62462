#pragma once

#include <memory>

#include "core/integers.hpp"

namespace gpubench::host {

/// Page-aligned memory straight from the kernel, in huge pages where it grants them. It goes back
/// to the system when released, so a sweep's footprint does not grow. Throws CaseSkipped.
std::shared_ptr<void> allocate_pages(u64 bytes);

}  // namespace gpubench::host
