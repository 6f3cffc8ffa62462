// The library that the CUDA driver loads into a program when CUDA_INJECTION64_PATH names it. It
// asks CUPTI for a record of each kernel, copy and memset, and appends them to a log. It makes no
// CUDA call, and is linked without the C++ runtime, of which the program may have any version.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "exec/log.hpp"
#include "gpu/cupti.hpp"

namespace gpubench::exec {
namespace {

namespace cupti = gpu::cupti;

/// CUPTI hands a buffer back only once it is full, so a program that is killed loses up to this
/// much: about 150 launches. The odd size tells ours from those of another client.
constexpr size_t buffer_bytes = 32 * KiB + 8;
constexpr u32 flush_period_ms = 100;

/// It holds no descriptor between writes, since the program may close any and reuse its number.
class Log {
 public:
  bool create(const char* folder) {
    std::snprintf(path_.data(), path_.size(), "%s/XXXXXX", folder);
    const int file = mkostemp(path_.data(), O_CLOEXEC);
    return file >= 0 && close(file) == 0;
  }

  void add(const LogEntry& entry) { append(&entry, sizeof entry); }

  /// Adds the text, unless it was added lately. Returns the number that stands for it.
  u64 name(const char* text) {
    u64 hash = 0xcbf29ce484222325;  // FNV-1a
    size_t length = 0;
    for (; text[length] != 0; ++length)
      hash = (hash ^ static_cast<unsigned char>(text[length])) * 0x100000001b3;
    u64& recent = recent_names_[hash % recent_names_.size()];
    if (recent != hash) {
      add({.event = Event::name, .name = hash, .amount = length});
      append(text, length);
    }
    return recent = hash;
  }

  /// After a failure nothing more is written, so the log lacks its end and is known to be short.
  void flush() {
    const int file = open(path_.data(), O_WRONLY | O_APPEND | O_CLOEXEC);
    failed_ = failed_ || write(file, pending_.data(), used_) != static_cast<ssize_t>(used_);
    if (file >= 0) close(file);
    used_ = 0;
  }

 private:
  void append(const void* data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
      if (used_ == pending_.size()) flush();
      const size_t part = std::min(bytes - done, pending_.size() - used_);
      std::memcpy(&pending_[used_], static_cast<const char*>(data) + done, part);
      used_ += part;
      done += part;
    }
  }

  std::array<char, PATH_MAX> path_{};
  std::array<u64, 4096> recent_names_{};
  std::array<char, 32 * KiB> pending_{};
  size_t used_ = 0;
  bool failed_ = false;
};

Log process_log;
pthread_mutex_t log_mutex = PTHREAD_MUTEX_INITIALIZER;
pid_t recorded_process;
void* library;
int (*next_record)(void* buffer, size_t used_bytes, cupti::Kind** record);
std::atomic<int> buffers_on_loan;

/// CUPTI calls back on a thread of its own.
void write_log(const auto& add_entries) {
  pthread_mutex_lock(&log_mutex);
  add_entries(process_log);
  process_log.flush();
  pthread_mutex_unlock(&log_mutex);
}

void report(Event event) {
  write_log([&](Log& log) { log.add({.event = event}); });
}

/// The arguments' types make the prototype, so they must be exactly the function's.
template <class... Arguments>
int call(const char* function, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, function))(arguments...);
}

const char* transfer_name(const cupti::MemoryRecord& record) {
  // By CUpti_ActivityMemcpyKind.
  constexpr std::array copies{"copy",
                              "copy host to device",
                              "copy device to host",
                              "copy host to array",
                              "copy array to host",
                              "copy array to array",
                              "copy array to device",
                              "copy device to array",
                              "copy device to device",
                              "copy host to host",
                              "copy peer to peer"};
  if (record.kind == cupti::Kind::memset) return "memset";
  return copies[record.direction < copies.size() ? record.direction : 0];
}

void add_record(Log& log, const cupti::Kind* record) {
  using enum cupti::Kind;
  if (*record == kernel) {
    const auto& launch = *reinterpret_cast<const cupti::KernelRecord*>(record);
    LogEntry entry{.event = Event::kernel,
                   .device = launch.device,
                   .name = log.name(launch.name != nullptr ? launch.name : "unnamed kernel"),
                   .amount = static_cast<u64>(launch.static_shared_bytes) +
                             static_cast<u64>(launch.dynamic_shared_bytes),
                   .start_ns = launch.start,
                   .end_ns = launch.end,
                   .registers = launch.registers};
    std::ranges::copy(launch.grid, entry.grid.begin());
    std::ranges::copy(launch.block, entry.block.begin());
    log.add(entry);
  } else if (*record == copy || *record == peer_copy || *record == memset) {
    const auto& transfer = *reinterpret_cast<const cupti::MemoryRecord*>(record);
    log.add({.event = Event::transfer,
             .device = transfer.device,
             .name = log.name(transfer_name(transfer)),
             .amount = transfer.bytes,
             .start_ns = transfer.start,
             .end_ns = transfer.end});
  }
}

void count_dropped(Log& log) {
  size_t dropped = 0;
  call("cuptiActivityGetNumDroppedRecords", static_cast<void*>(nullptr), u32{0}, &dropped);
  if (dropped > 0) log.add({.event = Event::dropped, .amount = dropped});
}

/// With no memory to lend, CUPTI drops records, and counts them.
void lend_buffer(void** buffer, size_t* bytes, size_t* most_records) {
  *buffer = std::malloc(buffer_bytes);
  *bytes = *buffer != nullptr ? buffer_bytes : 0;
  *most_records = 0;  // as many as fit
  if (*buffer != nullptr) ++buffers_on_loan;
}

void take_buffer(void* /*context*/, u32 /*stream*/, void* buffer, size_t bytes, size_t used_bytes) {
  if (bytes != buffer_bytes) return report(Event::contested);
  write_log([&](Log& log) {
    for (cupti::Kind* record = nullptr; next_record(buffer, used_bytes, &record) == cupti::success;)
      add_record(log, record);
    count_dropped(log);
  });
  std::free(buffer);
  --buffers_on_loan;
}

void finish() {
  if (getpid() != recorded_process) return;  // a fork inherits this handler, but not CUDA
  // The first waits for no work, but gathers the times of all that is done. The second gives up the
  // rest.
  call("cuptiActivityFlushAll", u32{0});
  call("cuptiActivityFlushAll", cupti::flush_forced);
  write_log([](Log& log) {
    count_dropped(log);
    // CUPTI gives its buffers to whoever registered last, and tells nobody.
    if (buffers_on_loan > 0) log.add({.event = Event::contested});
    log.add({.event = Event::end});
  });
}

/// Two CUPTIs cannot share a process, so the program's own comes first. PyTorch has one.
void* load_cupti() {
  for (const char* name : {"libcupti.so.12", "libcupti.so.13", "libcupti.so.14"}) {
    if (void* loaded = dlopen(name, RTLD_NOW | RTLD_NOLOAD)) return loaded;
  }
  const char* path = std::getenv(cupti_variable);
  return path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
}

void ignore_callback(void* /*data*/, int /*domain*/, u32 /*id*/, const void* /*details*/) {}

/// Returns CUPTI's status.
int start_cupti() {
  using enum cupti::Kind;
  next_record =
      reinterpret_cast<decltype(next_record)>(dlsym(library, "cuptiActivityGetNextRecord"));
  // There can be one subscriber, which is how CUPTI's clients find out about each other.
  void* subscriber = nullptr;
  int status = call("cuptiSubscribe", &subscriber, &ignore_callback, static_cast<void*>(nullptr));
  if (status == cupti::success)
    status = call("cuptiActivityRegisterCallbacks", &lend_buffer, &take_buffer);
  // The devices' records go unread. They put a buffer on loan from the start, for finish() to miss.
  for (const cupti::Kind kind : {device, kernel, copy, peer_copy, memset}) {
    if (status == cupti::success) status = call("cuptiActivityEnable", kind);
  }
  return status == cupti::success ? call("cuptiActivityFlushPeriod", flush_period_ms) : status;
}

void start() {
  const char* folder = std::getenv(logs_variable);
  if (recorded_process != 0 || folder == nullptr || !process_log.create(folder)) return;
  recorded_process = getpid();
  library = load_cupti();
  if (library == nullptr) return report(Event::no_cupti);
  const int status = start_cupti();
  if (status == cupti::success) {
    std::atexit(finish);
  } else if (status == cupti::has_subscriber) {
    report(Event::contested);
  } else {
    const char* error = "an unknown error";
    call("cuptiGetResultString", status, &error);
    write_log([&](Log& log) { log.add({.event = Event::refused, .name = log.name(error)}); });
  }
}

}  // namespace
}  // namespace gpubench::exec

/// The driver calls this from cuInit. Whatever happens here, the program goes on.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  gpubench::exec::start();
  return 1;
}
