// What the harness needs to know of a kernel. Built-in kernels and users' kernels both fit this.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/report.hpp"

namespace gpubench {

/// One way to compute a kernel, and the axes that mean something to it.
struct Variant {
  std::string name;
  bool on_gpu = false;
  bool takes_block = false;
  bool takes_grid = false;
  bool takes_threads = false;
};

/// Bytes of memory, needed or free. Managed memory counts on both sides.
struct Footprint {
  u64 host_bytes = 0;
  u64 device_bytes = 0;
};

/// What a task asks of the machine.
struct Work {
  u64 bytes = 0;  ///< the least traffic that the job needs
  bool bytes_lower_bound = false;
  u64 working_set_bytes = 0;
  bool writes_array = false;
  Footprint footprint;
};

struct Check {
  Answer answer;
  std::optional<std::string> fault;  ///< what is wrong, starting with the first bad element
  bool has_reference = true;         ///< without one, no fault does not mean right
  std::optional<std::string> doubt;  ///< why a reference that agrees proves nothing
};

/// The inputs, outputs and right answer for one kernel, type, size, memory kind and device. It is
/// built once and serves every variant and launch shape, which is what makes sweeps quick.
class Problem {
 public:
  virtual ~Problem() = default;

  /// Chooses the variant and launch shape that run() uses, and allocates their scratch memory.
  virtual Launch select(const Case& asked) = 0;
  /// Fills the outputs with what no right answer holds.
  virtual void poison() = 0;
  /// Puts the inputs back as they were and where they were. Never timed.
  virtual void reset() = 0;
  /// Whether a run changes or moves its inputs, so that the next one needs a reset.
  [[nodiscard]] virtual bool run_changes_inputs() const { return true; }
  /// The timed work. On a GPU it may return once the work is queued.
  virtual void run() = 0;
  /// Judges what the last run left.
  virtual Check check() = 0;
  /// Where the data lies and how it gets to the kernel, for --verbose.
  [[nodiscard]] virtual std::string route() const = 0;
  /// What to try if the GPU reports an error in a run.
  [[nodiscard]] virtual std::string advice_on_failure() const { return ""; }
};

struct Kernel {
  std::string name;
  std::string summary;
  std::vector<Type> types;          ///< the first is the default; none for a user's kernel
  std::vector<Type> classic_types;  ///< those that have a classroom input
  std::vector<Variant> variants;
  u64 default_size = u64{1} << 26;
  bool counts_steps = false;  ///< its size is a number of steps, and it has no arrays
  bool takes_repeat = false;
  Params arguments;  ///< how a user's kernel is called: its --args and --shared
  std::function<Work(const Task&, const Settings&)> work;
  std::function<std::unique_ptr<Problem>(const Task&, const Settings&)> prepare;
};

using Catalog = std::vector<Kernel>;

}  // namespace gpubench
