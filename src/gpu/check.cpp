#include "gpu/check.hpp"

#include <atomic>
#include <string_view>

#include "base/errors.hpp"
#include "base/formatted.hpp"

namespace gpubench::gpu {
namespace {

std::atomic<bool> abandoned;

}  // namespace

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  const std::string_view text(call);
  const std::string message = formatted("{} ({} in {})", cudaGetErrorString(status),
                                        cudaGetErrorName(status), text.substr(0, text.find('(')));
  // An illegal address and its like stay with the process, and every later call reports them. A
  // device reset does not clear them.
  const cudaError_t afterwards = cudaStreamQuery(cudaStreamLegacy);
  if (afterwards != cudaSuccess && afterwards != cudaErrorNotReady) {
    abandon();
    throw GpuLost(message);
  }
  if (status == cudaErrorMemoryAllocation) throw CaseSkipped(message);
  throw CaseFailed(message);
}

void check_launch() { check(cudaGetLastError(), "the launch"); }

void abandon() { abandoned = true; }

bool is_abandoned() { return abandoned; }

}  // namespace gpubench::gpu
