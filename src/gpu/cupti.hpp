// CUPTI's activity API, loaded at run time so that the binary needs only glibc. Its headers are not
// in every toolkit, so the little that is used is declared here; cupti_test.cpp checks it against
// them. Nothing in this header needs the CUDA runtime.
#pragma once

#include <array>
#include <string>

#include "base/integers.hpp"

namespace gpubench::gpu::cupti {

constexpr int success = 0;
constexpr int has_subscriber = 39;
constexpr u32 flush_forced = 1;

/// Every record starts with its kind.
enum class Kind : u32 { copy = 1, memset = 2, device = 8, kernel = 10, peer_copy = 22 };

/// The leading fields of a record, which later versions of CUPTI only add to. Times are in ns.
struct KernelRecord {
  Kind kind;
  unsigned short unused_0;
  unsigned short registers;
  std::array<u32, 2> unused_1;
  u64 start;
  u64 end;
  u64 completed;
  u32 device;
  u32 context;
  u32 stream;
  std::array<i32, 3> grid;
  std::array<i32, 3> block;
  i32 static_shared_bytes;
  i32 dynamic_shared_bytes;
  std::array<u32, 5> unused_2;
  const char* name;  ///< mangled
};

/// The same of a copy or a memset.
struct MemoryRecord {
  Kind kind;
  unsigned char direction;  ///< of a copy: a CUpti_ActivityMemcpyKind
  u64 bytes;
  u64 start;
  u64 end;
  u32 device;
};

/// Loads libcupti from where the loader looks, or else from a toolkit: that of an nvcc on the PATH,
/// $CUDA_HOME or /usr/local/cuda. Returns dlopen's handle. Throws an EnvironmentError that says how
/// to get the library.
void* library();

/// The file that library() loaded.
std::string library_path();

}  // namespace gpubench::gpu::cupti
