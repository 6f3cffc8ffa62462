// Running nvcc on the user's file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "user/signature.hpp"
#include "user/source.hpp"

namespace gpubench::user {

struct Binary {
  std::string image;  ///< a cubin, or PTX
  /// Nothing for a .cubin file, whose kernels only the driver can list.
  std::optional<std::vector<Symbol>> symbols;
  std::string warnings;
  Strings headers;  ///< all that a .cu file includes
};

/// Compiles a .cu file with the user's nvcc, or reads a .ptx or .cubin file as it is. The
/// architecture is like "90"; with none, the file is checked as if for an H100.
/// A compile error is an InputError with the compiler's own words; no nvcc is an EnvironmentError.
Binary compile(const UserSource& source, const Params& definitions,
               const std::optional<std::string>& architecture);

/// Of the files' contents, one after another, as sha256sum prints it.
std::string sha256_of(const Strings& paths);

}  // namespace gpubench::user
