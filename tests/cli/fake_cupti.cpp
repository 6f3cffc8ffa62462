// Stands in for libcupti, so that the recorder runs with no GPU. fake_gpu.py feeds it. Like the
// real one, it hands a buffer back when it is full or flushed, and to whoever registered last.
#include <algorithm>
#include <cstring>
#include <utility>

#include "gpu/cupti.hpp"

using namespace gpubench;
using namespace gpubench::gpu::cupti;

namespace {

using Lend = void (*)(char** buffer, size_t* bytes, size_t* most_records);
using Take = void (*)(void* context, u32 stream, char* buffer, size_t bytes, size_t used_bytes);

constexpr size_t record_bytes = 216;

Lend lend;
Take take;
bool subscribed;
int enable_status;
char* buffer;
size_t capacity;
size_t used;
size_t dropped;

void hand_back() {
  if (buffer != nullptr) take(nullptr, 0, std::exchange(buffer, nullptr), capacity, used);
  used = 0;
}

void add(const auto& record) {
  if (lend == nullptr) return;
  if (used + record_bytes > capacity) hand_back();
  size_t most_records = 0;
  if (buffer == nullptr) lend(&buffer, &capacity, &most_records);
  std::memcpy(buffer + used, &record, sizeof record);
  used += record_bytes;
}

}  // namespace

extern "C" {

int cuptiSubscribe(void** /*handle*/, void* /*callback*/, void* /*data*/) {
  return std::exchange(subscribed, true) ? has_subscriber : success;
}

int cuptiActivityRegisterCallbacks(Lend new_lend, Take new_take) {
  lend = new_lend;
  take = new_take;
  return success;
}

int cuptiActivityEnable(Kind kind) {
  if (kind == Kind::device) add(kind);
  return enable_status;
}

int cuptiActivityFlushPeriod(u32 /*milliseconds*/) { return success; }

int cuptiActivityFlushAll(u32 /*flags*/) {
  hand_back();
  return success;
}

int cuptiActivityGetNextRecord(char* records, size_t bytes, char** record) {
  *record = *record == nullptr ? records : *record + record_bytes;
  return *record < records + bytes ? success : 12;
}

int cuptiActivityGetNumDroppedRecords(void* /*context*/, u32 /*stream*/, size_t* count) {
  *count = std::exchange(dropped, 0);
  return success;
}

int cuptiGetResultString(int /*status*/, const char** text) {
  *text = "CUPTI_ERROR_NOT_SUPPORTED";
  return success;
}

/// `shape` is the grid and then the block. The launches follow each other with no gap.
void fake_kernels(const char* name, u64 start, u64 length, u64 count, const i32* shape,
                  i32 shared) {
  KernelRecord record{
      .kind = Kind::kernel, .registers = 24, .dynamic_shared_bytes = shared, .name = strdup(name)};
  std::copy_n(shape, 3, std::begin(record.grid));
  std::copy_n(shape + 3, 3, std::begin(record.block));
  for (u64 i = 0; i < count; ++i) {
    record.start = start + i * length;
    record.end = record.start + length;
    add(record);
  }
}

/// A direction of 0 makes a memset.
void fake_transfer(unsigned char direction, u64 bytes, u64 start, u64 end) {
  add(MemoryRecord{direction == 0 ? Kind::memset : Kind::copy, direction, bytes, start, end, 0});
}

void fake_drop(size_t count) { dropped += count; }

void fake_refusal() { enable_status = 27; }

void fake_other_client() {
  take = [](void*, u32, char*, size_t, size_t) {};
}

}  // extern "C"
