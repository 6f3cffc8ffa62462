// Opening a GPU, and asking it about itself and about a kernel.
#pragma once

#include <optional>
#include <string>

#include "gpu/check.hpp"
#include "model/result.hpp"

namespace gpubench::gpu {

/// A GPU in use. It lasts as long as the process.
struct Device {
  int index = 0;
  u32 sms = 0;
  u32 threads_per_sm = 0;
  u64 l2_bytes = 0;
  /// Everything that is timed begins and ends on it. It is the legacy default stream, where
  /// ordinary code launches.
  cudaStream_t stream = nullptr;
};

/// Makes this GPU the calling thread's current one. Throws CaseSkipped, with the cause, if it
/// cannot be used.
const Device& open_device(u32 index);
const Device& current_device();

/// The number of GPUs that CUDA sees: 0 without a usable driver.
u32 device_count();

int attribute(cudaDeviceAttr which, int device);

/// Two transfers a clock, over the whole bus. Nothing for an integrated GPU: the clock and the
/// width that it reports are not those of the host's memory, which it uses.
std::optional<double> peak_bytes_per_s(int device);

/// What stands between the user and a GPU, given what cudaGetDeviceCount and cudaDriverGetVersion
/// said and the value of CUDA_VISIBLE_DEVICES.
std::string why_no_gpu(cudaError_t status, int driver_version, const char* visible_devices);

/// The newest CUDA that the driver supports, such as 13000; 0 with no driver.
int driver_version();

/// Listing a cubin's kernels and their parameters takes calls that came with CUDA 12.4. Throws an
/// EnvironmentError for an older driver.
void require_driver_for_run(int driver_version);

/// 13000 as "13.0".
std::string cuda_version_text(int version);

/// How many blocks of this kernel the current GPU holds at once.
u64 resident_blocks(const void* kernel, u32 block, u64 dynamic_shared_bytes = 0);

/// A launch of this kernel, with the resources that it takes.
Launch describe_launch(const void* kernel, u32 block, u64 grid, u64 dynamic_shared_bytes = 0);

/// The untyped address by which the runtime knows a __global__ function.
template <class... Parameters>
const void* entry(void (*kernel)(Parameters...)) {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace gpubench::gpu
