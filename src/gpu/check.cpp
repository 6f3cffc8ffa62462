#include "gpu/check.hpp"

#include <atomic>
#include <string_view>

#include "core/errors.hpp"
#include "core/formatted.hpp"

namespace gpubench::gpu {
namespace {

std::atomic<bool> abandoned;

}  // namespace

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  const std::string_view text(call);
  const std::string message =
      formatted("{} ({} in {})", cudaGetErrorString(status), cudaGetErrorName(status), text.substr(0, text.find('(')));
  switch (status) {
    case cudaErrorMemoryAllocation:
      throw CaseSkipped(message);
    case cudaErrorInvalidValue:
    case cudaErrorInvalidConfiguration:
    case cudaErrorLaunchOutOfResources:
    case cudaErrorInvalidClusterSize:
    case cudaErrorNotSupported:
      throw CaseFailed(message);
    default:  // an illegal address and its like stay with the process; a device reset does not clear them
      abandon();
      throw GpuLost(message);
  }
}

void check_launch() { check(cudaGetLastError(), "the launch"); }

void abandon() { abandoned = true; }

bool is_abandoned() { return abandoned; }

}  // namespace gpubench::gpu
