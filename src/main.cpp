#include <malloc.h>

#include <cstdlib>

#include "cli/commands.hpp"
#include "gpu/cuda_hardware.hpp"
#include "kernels/catalog.hpp"
#include "user/load.hpp"

int main(int argc, char** argv) {
  using namespace gpubench;
  // Each thread would reserve a 64 MiB heap that it hardly uses: on 16 cores, all of a `ulimit -v` of 1 GiB.
  mallopt(M_ARENA_MAX, 2);
  gpu::CudaHardware hardware;
  cli::Environment environment{builtin_catalog(), hardware, user::load};
  const int code = cli::run({argv + 1, argv + argc}, environment);
  // The runtime's exit handlers would wait for a kernel that never ends.
  if (gpu::is_abandoned()) std::_Exit(code);
  return code;
}
