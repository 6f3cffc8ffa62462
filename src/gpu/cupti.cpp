#include "gpu/cupti.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "base/errors.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"

namespace gpubench::gpu::cupti {
namespace {

/// Each ends in a slash, but for the first, which is empty and leaves the search to the loader.
Strings library_folders() {
  Strings toolkits;
  const char* const path = std::getenv("PATH");
  for (const std::string& folder : split(path != nullptr ? path : "", ':')) {
    std::error_code absent;
    const auto nvcc = std::filesystem::canonical(folder + "/nvcc", absent);
    if (!absent) toolkits.push_back(nvcc.parent_path().parent_path());
  }
  if (const char* home = std::getenv("CUDA_HOME")) toolkits.emplace_back(home);
  toolkits.emplace_back("/usr/local/cuda");

  Strings folders{""};
  for (const std::string& toolkit : toolkits) {
    for (const char* folder : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"})
      folders.push_back(toolkit + folder);
  }
  return folders;
}

void* load_library() {
  // A driver that runs this build takes the CUPTI of the same major version.
  constexpr int built_for = CUDART_VERSION / 1000;
  const Strings folders = library_folders();
  for (const int major : {built_for, built_for + 1, built_for - 1}) {
    for (const std::string& folder : folders) {
      if (void* handle = dlopen(formatted("{}libcupti.so.{}", folder, major).c_str(), RTLD_NOW))
        return handle;
    }
  }
  throw EnvironmentError(
      formatted("CUPTI (libcupti.so.{}) was not found. It comes with the CUDA Toolkit and with "
                "PyTorch; add its folder to LD_LIBRARY_PATH, or set CUDA_HOME",
                built_for));
}

}  // namespace

void* library() {
  static void* const handle = load_library();
  return handle;
}

std::string library_path() {
  Dl_info found{};
  if (dladdr(dlsym(library(), "cuptiActivityEnable"), &found) == 0)
    throw EnvironmentError("the libcupti that was found has no cuptiActivityEnable");
  return found.dli_fname;
}

}  // namespace gpubench::gpu::cupti
