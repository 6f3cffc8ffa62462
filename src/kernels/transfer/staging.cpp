#include "kernels/transfer/staging.hpp"

#include <algorithm>

#include "base/formatted.hpp"
#include "gpu/memory.hpp"
#include "kernels/transfer/pipeline.hpp"

namespace gpubench {
namespace {

using Step = std::function<void(cudaStream_t)>;

/// What must happen before and after a kernel for it to reach its arrays.
class Moves {
 public:
  Moves(int device, Transfers transfers) : device_(device), transfers_(transfers) {}

  /// The address at which the kernel finds this array.
  template <class T>
  T* reach(T* array, u64 count, bool read) {
    if (array == nullptr) return nullptr;
    const u64 bytes = count * sizeof(T);
    const gpu::Location location = gpu::locate(array);
    if (location.memory == Memory::managed) migrate(array, bytes, !std::is_const_v<T>);
    if (!location.on_host()) return array;

    const gpu::Allocation mirror = gpu::allocate(Memory::device, bytes);
    if (read)
      before_.emplace_back(
          [=](cudaStream_t stream) { gpu::copy(mirror.get(), array, bytes, stream); });
    if constexpr (!std::is_const_v<T>) {
      after_.emplace_back(
          [=](cudaStream_t stream) { gpu::copy(array, mirror.get(), bytes, stream); });
      answers_.emplace_back(mirror, bytes);
    }
    return static_cast<T*>(mirror.get());
  }

  void around(const Step& kernel, cudaStream_t stream) const {
    for (const Step& step : before_) step(stream);
    kernel(stream);
    for (const Step& step : after_) step(stream);
  }

  void poison(cudaStream_t stream) const {
    for (const auto& [mirror, bytes] : answers_)
      CUDA_CHECK(cudaMemsetAsync(mirror.get(), poison_byte, bytes, stream));
  }

 private:
  void migrate(const void* array, u64 bytes, bool written) {
    if (transfers_ == Transfers::tuned) {
      before_.emplace_back([=, device = device_](cudaStream_t stream) {
        gpu::prefetch(array, bytes, device, stream);
      });
    }
    if (written)
      after_.emplace_back(
          [=](cudaStream_t stream) { gpu::prefetch(array, bytes, std::nullopt, stream); });
  }

  int device_;
  Transfers transfers_;
  std::vector<Step> before_;
  std::vector<Step> after_;
  // Mirrors that are copied back, and their bytes.
  std::vector<std::pair<gpu::Allocation, u64>> answers_;
};

template <class T>
std::vector<gpu::Location> locations_of(const Operands<T>& data) {
  std::vector<gpu::Location> locations;
  for (const void* pointer :
       std::initializer_list<const void*>{data.a, data.b, data.out, data.total}) {
    if (pointer != nullptr) locations.push_back(gpu::locate(pointer));
  }
  return locations;
}

std::string whole_route(Memory memory, Transfers transfers) {
  const char* how = memory == Memory::device        ? "used where it is"
                    : memory != Memory::managed     ? "copied whole"
                    : transfers == Transfers::tuned ? "prefetched"
                                                    : "migrated on demand";
  return formatted("{} pointer, {}", name_of(memory), how);
}

}  // namespace

template <class T>
BoundCase stage(const Operands<T>& data, GpuVariant<T> variant, const Shape& shape,
                Transfers transfers) {
  const std::vector<gpu::Location> locations = locations_of(data);
  const auto owned = std::ranges::find_if_not(locations, &gpu::Location::on_host);
  const bool all_on_host = owned == locations.end();
  if (transfers == Transfers::tuned && all_on_host && data.a != nullptr &&
      data.size * sizeof(T) > min_chunk_bytes) {
    const bool pageable =
        std::ranges::count(locations, Memory::pageable, &gpu::Location::memory) > 0;
    return stage_pipeline(data, variant, shape, pageable);
  }

  const gpu::Device& device =
      all_on_host ? gpu::current_device() : gpu::open_device(owned->owner.value_or(0));
  const bool in_place = data.out == data.a;
  Moves moves(device.index, transfers);
  Operands<T> reached = data;
  reached.out = moves.reach(data.out, data.size, in_place);
  reached.a = in_place ? reached.out : moves.reach(data.a, data.size, true);
  reached.b = moves.reach(data.b, data.size, true);
  reached.total = moves.reach(data.total, 1, false);

  const Launcher<T> launcher = variant(shape);
  const Step kernel = [=](cudaStream_t stream) { launcher.enqueue(reached, stream); };
  return {launcher.launch, whole_route(locations.front().memory, transfers),
          [=, stream = device.stream] { moves.around(kernel, stream); },
          [=, stream = device.stream] { moves.poison(stream); }};
}

template BoundCase stage(const Operands<float>&, GpuVariant<float>, const Shape&, Transfers);
template BoundCase stage(const Operands<double>&, GpuVariant<double>, const Shape&, Transfers);
template BoundCase stage(const Operands<i32>&, GpuVariant<i32>, const Shape&, Transfers);

}  // namespace gpubench
