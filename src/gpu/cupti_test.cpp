#include "gpu/cupti.hpp"

#include <gtest/gtest.h>

#include "gpu/activity.hpp"

#if __has_include(<cupti_activity.h>)
#include <cupti_activity.h>

namespace gpubench::gpu::cupti {

static_assert(success == CUPTI_SUCCESS && flush_forced == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
static_assert(static_cast<int>(Kind::copy) == CUPTI_ACTIVITY_KIND_MEMCPY);
static_assert(static_cast<int>(Kind::memset) == CUPTI_ACTIVITY_KIND_MEMSET);
static_assert(static_cast<int>(Kind::kernel) == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
static_assert(static_cast<int>(Kind::device) == CUPTI_ACTIVITY_KIND_DEVICE);
static_assert(static_cast<int>(Kind::peer_copy) == CUPTI_ACTIVITY_KIND_MEMCPY2);
static_assert(has_subscriber == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
static_assert(offsetof(KernelRecord, registers) ==
              offsetof(CUpti_ActivityKernel9, registersPerThread));
static_assert(offsetof(MemoryRecord, device) == offsetof(CUpti_ActivityMemcpyPtoP4, deviceId));
static_assert(offsetof(KernelRecord, start) == offsetof(CUpti_ActivityKernel9, start));
static_assert(offsetof(KernelRecord, device) == offsetof(CUpti_ActivityKernel9, deviceId));
static_assert(offsetof(KernelRecord, grid) == offsetof(CUpti_ActivityKernel9, gridX));
static_assert(offsetof(KernelRecord, dynamic_shared_bytes) ==
              offsetof(CUpti_ActivityKernel9, dynamicSharedMemory));
static_assert(offsetof(KernelRecord, name) == offsetof(CUpti_ActivityKernel9, name));
static_assert(offsetof(MemoryRecord, direction) == offsetof(CUpti_ActivityMemcpy6, copyKind));
static_assert(offsetof(MemoryRecord, bytes) == offsetof(CUpti_ActivityMemcpy6, bytes));
static_assert(offsetof(MemoryRecord, end) == offsetof(CUpti_ActivityMemcpy6, end));
static_assert(offsetof(MemoryRecord, end) == offsetof(CUpti_ActivityMemset4, end));

}  // namespace gpubench::gpu::cupti
#endif

namespace gpubench::gpu {

TEST(Activity, BusyTimeLeavesOutGapsAndCountsOverlapsOnce) {
  EXPECT_EQ(busy_s({}), 0);
  EXPECT_DOUBLE_EQ(busy_s({{"a", 100, 200}, {"after a gap", 500, 550}}), 150e-9);
  EXPECT_DOUBLE_EQ(busy_s({{"a", 100, 400}, {"inside", 150, 200}, {"across", 300, 450}}), 350e-9);
}

}  // namespace gpubench::gpu
