#pragma once

#include <functional>

#include "core/plan.hpp"

namespace gpubench {

/// What `gpubench run` was told about the user's file.
struct UserSource {
  std::string path;
  std::optional<std::string> kernels;  ///< a list; with none, the file's only kernel
  std::optional<std::string> reference;
  std::optional<std::string> args;
  std::optional<std::string> shared;
  std::optional<double> tolerance;
  std::vector<Params> definitions{Params{}};  ///< each combination of -D values
  Strings compiler_flags;
};

struct UserCatalog {
  Catalog kernels;
  std::string sha256;  ///< of the file
  std::optional<std::string> headers_sha256;
  Strings headers;
  Strings notices;  ///< the compiler's warnings, and how each kernel's arguments were understood
};

/// Compiles and inspects the file, and checks that its kernels can run the axes' sizes.
using LoadUserSource = std::function<UserCatalog(const UserSource&, const Axes&)>;

}  // namespace gpubench
