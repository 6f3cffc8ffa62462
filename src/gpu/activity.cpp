#include "gpu/activity.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "base/errors.hpp"
#include "base/formatted.hpp"
#include "base/symbols.hpp"
#include "base/units.hpp"
#include "gpu/cupti.hpp"

namespace gpubench::gpu {
namespace {

/// The arguments' types make the prototype, so they must be exactly the function's.
template <class... Arguments>
int call_cupti(const char* name, Arguments... arguments) {
  void* const function = dlsym(cupti::library(), name);
  if (function == nullptr)
    throw EnvironmentError(formatted("{} has no {}", cupti::library_path(), name));
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

template <class... Arguments>
void require_cupti(const char* name, Arguments... arguments) {
  const int status = call_cupti(name, arguments...);
  if (status == cupti::success) return;
  const char* error = "an unknown error";
  call_cupti("cuptiGetResultString", status, &error);
  throw EnvironmentError(
      formatted("CUPTI cannot record here ({} gave {}). It cannot run under another profiler or "
                "compute-sanitizer, nor with a driver that is older than it. Use --timer events",
                name, error));
}

/// CUPTI may hand over a buffer on a thread of its own, even while the process exits, so this is
/// never destroyed.
struct Recording {
  std::mutex mutex;
  bool is_on = false;
  std::vector<Activity> activities;
};

Recording& recording() {
  static auto* const only = new Recording;
  return *only;
}

Activity activity_of(const cupti::Kind* record) {
  if (*record == cupti::Kind::kernel) {
    const auto& kernel = *reinterpret_cast<const cupti::KernelRecord*>(record);
    return {demangled(kernel.name).value_or(kernel.name), kernel.start, kernel.end};
  }
  const auto& memory = *reinterpret_cast<const cupti::MemoryRecord*>(record);
  return {(*record == cupti::Kind::copy ? "a copy of " : "a memset of ") + bytes_text(memory.bytes),
          memory.start, memory.end};
}

void lend_buffer(std::byte** buffer, size_t* bytes, size_t* most_records) {
  *bytes = 64 * KiB;
  *buffer = new std::byte[*bytes]();
  *most_records = 0;  // as many as fit
}

void take_buffer(void* /*context*/, u32 /*stream*/, std::byte* buffer, size_t /*bytes*/,
                 size_t used_bytes) {
  const std::scoped_lock lock(recording().mutex);
  cupti::Kind* record = nullptr;
  while (recording().is_on &&
         call_cupti("cuptiActivityGetNextRecord", buffer, used_bytes, &record) == cupti::success)
    recording().activities.push_back(activity_of(record));
  delete[] buffer;
}

void ignore_callback(void* /*data*/, int /*domain*/, u32 /*id*/, const void* /*details*/) {}

bool start_cupti() {
  // There can be one subscriber, so this is how to find out that another profiler is attached.
  void* subscriber = nullptr;
  require_cupti("cuptiSubscribe", &subscriber, &ignore_callback, static_cast<void*>(nullptr));
  require_cupti("cuptiActivityRegisterCallbacks", &lend_buffer, &take_buffer);
  for (const auto kind : {cupti::Kind::kernel, cupti::Kind::copy, cupti::Kind::memset})
    require_cupti("cuptiActivityEnable", kind);
  return true;
}

/// Collects what CUPTI still holds, and returns all that was recorded.
std::vector<Activity> switch_recording(bool on) {
  require_cupti("cuptiActivityFlushAll", cupti::flush_forced);
  const std::scoped_lock lock(recording().mutex);
  recording().is_on = on;
  return std::exchange(recording().activities, {});
}

}  // namespace

void start_recording() {
  [[maybe_unused]] static const bool started = start_cupti();
  switch_recording(true);
}

std::vector<Activity> stop_recording() {
  std::vector<Activity> activities = switch_recording(false);
  std::ranges::sort(activities, {}, &Activity::start_ns);
  // Without memory on the device for its timestamps, CUPTI gives a record none.
  if (std::ranges::count(activities, 0U, &Activity::end_ns) > 0)
    throw CaseFailed("CUPTI could not time all of the call's work; use --timer events");
  return activities;
}

double busy_s(const std::vector<Activity>& activities) {
  u64 busy_ns = 0;
  u64 counted_until_ns = 0;
  for (const Activity& activity : activities) {
    if (activity.end_ns <= counted_until_ns) continue;
    busy_ns += activity.end_ns - std::max(activity.start_ns, counted_until_ns);
    counted_until_ns = activity.end_ns;
  }
  return static_cast<double>(busy_ns) / 1e9;
}

}  // namespace gpubench::gpu
