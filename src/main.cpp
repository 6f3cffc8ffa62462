#include <malloc.h>

#include <cstdlib>

#include "cli/program.hpp"
#include "gpu/cuda_hardware.hpp"
#include "host/safety_net.hpp"
#include "kernels/builtin.hpp"

int main(int argc, char** argv) {
  using namespace gpubench;
  // Each thread would reserve a 64 MiB heap that it hardly uses: on 16 cores, all of a `ulimit -v`
  // of 1 GiB.
  mallopt(M_ARENA_MAX, 2);
  host::exit_with([&] {
    gpu::CudaHardware hardware;
    const int code = cli::run({argv + 1, argv + argc}, {builtin_catalog(), hardware});
    // The runtime's exit handlers would wait for a kernel that never ends.
    if (gpu::is_abandoned()) std::_Exit(code);
    return code;
  }());
}
