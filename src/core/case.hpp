#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/element_type.hpp"
#include "core/integers.hpp"
#include "core/names.hpp"

namespace gpubench {

enum class Memory { device, pinned, pageable, managed };
constexpr auto spellings(Memory) { return std::array{"device", "pinned", "pageable", "managed"}; }

enum class Cache { cold, warm };
constexpr auto spellings(Cache) { return std::array{"cold", "warm"}; }

/// A kernel's own settings, where they are not the default.
using Params = std::map<std::string, std::string>;

/// The one variant of a user's kernel.
constexpr const char* user_variant = "user";

/// One point of a sweep, as it was asked for. What was left to the variant, or means nothing to
/// it, is empty, so the same command gives the same cases on every machine.
struct Case {
  std::string kernel;
  std::string variant;
  std::optional<Type> type;  ///< empty for a user's kernel
  u64 size = 0;              ///< 0 only in results read from other tools
  std::optional<Memory> memory;
  std::optional<Cache> cache;
  std::optional<u32> block;
  std::optional<u32> grid;
  std::optional<u32> blocks_per_sm;
  std::optional<u32> threads;
  Params params;

  [[nodiscard]] bool is_users() const { return variant == user_variant; }
  /// The built-in one, whose size counts steps. A user's kernel may have the same name.
  [[nodiscard]] bool is_pi() const { return kernel == "pi" && !is_users(); }
  bool operator==(const Case&) const = default;
  bool operator<(const Case& other) const;
};

/// A case and where it runs. A report holds at most one result for each.
struct Task {
  Case asked;
  std::optional<u32> device;  ///< empty on the CPU

  [[nodiscard]] bool on_gpu() const { return device.has_value(); }
  bool operator==(const Task&) const = default;
  bool operator<(const Task& other) const;
};

/// How many times `square` recomputes each element.
u32 repeat_of(const Case& asked);

/// The task without its block and grid: what the cases of one launch-shape sweep share.
Task without_shape(Task task);

/// "sum tuned i32 2^26 pinned block 256". Device memory, a cold cache and the variant `user` go without saying.
std::string describe(const Case& asked);
std::string describe(const Params& params);

}  // namespace gpubench
