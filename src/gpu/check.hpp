// CUDA's errors, as the exceptions that decide a case's status.
#pragma once

#include <cuda_runtime_api.h>

namespace gpubench::gpu {

/// Turns a CUDA error into CaseSkipped (out of memory), CaseFailed (the GPU is still usable) or
/// GpuLost.
void check(cudaError_t status, const char* call);

/// For right after a <<<launch>>>, which returns nothing itself.
void check_launch();

/// Gives up on the GPU. From then on nothing is freed, since freeing waits for running kernels.
void abandon();
bool is_abandoned();

}  // namespace gpubench::gpu

#define CUDA_CHECK(call) ::gpubench::gpu::check((call), #call)
