// The flags that the measuring commands share: their definitions, and what they mean.
#pragma once

#include "cli/command.hpp"

namespace gpubench::cli {

constexpr const char* axes_title = "Axes (a value, a list 128,256 or a range 32:1024:32, 2^10:2^28:x4)";

Flag size_flag(const Kernel& kernel);
Flag variant_flag(const Strings& names);
Flag device_flag();
/// --block, --grid, --blocks-per-sm and --cache.
std::vector<Flag> launch_flags();
Flag seed_flag();
FlagGroup sampling_flags();
/// The output flags, with --resume, --label and -v.
FlagGroup saving_flags();

/// Every axis that does not depend on the kernel. Only `--device all` asks the hardware anything.
Axes parse_axes(const Arguments& arguments, Hardware& hardware);

/// The chosen ones of these variants; none if --variant was not given.
Strings parse_variants(const Arguments& arguments, const std::vector<Variant>& variants);

/// Whether --device or --variant asks for a GPU, so that having none is a failure.
bool demands_gpu(const Arguments& arguments, const std::vector<Variant>& variants);

Settings parse_settings(const Arguments& arguments);

}  // namespace gpubench::cli
