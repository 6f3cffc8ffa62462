// From a user's file to benchmarks. This is all that the command line sees of this folder.
#pragma once

#include "measure/plan.hpp"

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

namespace user {

/// Makes ordinary benchmarks of the kernels in the user's file. Without a GPU it still compiles the
/// file and plans the arguments, so that every mistake in them is found.
UserCatalog load(const UserSource& source, const Axes& axes);

}  // namespace user

}  // namespace gpubench
