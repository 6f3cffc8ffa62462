#include "kernels/common/builtin_problem.hpp"

#include <cstring>
#include <numeric>

#include "gpu/memory.hpp"
#include "gpu/stream.hpp"
#include "host/facts.hpp"
#include "host/threads.hpp"
#include "kernels/common/staging.hpp"
#include "kernels/common/verifier.hpp"

namespace gpubench {
namespace {

constexpr u64 cpu_granule = 16;  // whole cache lines, in every type

template <class T>
Staged stage_on_cpu(const Operands<T>& operands, CpuVariant<T> variant, u32 threads) {
  const auto used = static_cast<u32>(std::min<u64>(threads, divide_up(operands.size, cpu_granule)));
  return {
      .launch = {.threads = used}, .route = "host memory", .run = [=, parts = std::vector<Total<T>>(used)]() mutable {
        host::in_parallel(operands.size, cpu_granule, used,
                          [&](host::Share share) { parts[share.thread] = variant(operands, share.first, share.end); });
        if (operands.total != nullptr) *operands.total = std::accumulate(parts.begin(), parts.end(), Total<T>{});
      }};
}

template <class T>
class BuiltinProblem final : public Problem {
 public:
  BuiltinProblem(const Recipe<T>& recipe, const Task& task, const Settings& settings)
      : recipe_(recipe),
        size_(task.asked.size),
        memory_(task.asked.memory.value_or(Memory::pageable)),
        a_(array_if(recipe.inputs > 0)),
        b_(array_if(recipe.inputs > 1)),
        out_(recipe.output == Output::in_place ? a_ : array_if(recipe.output == Output::separate)),
        total_(gpu::allocate_array<Total<T>>(memory_, recipe.has_total ? 1 : 0)),
        inputs_(recipe, size_, settings),
        verifier_(recipe, inputs_, size_, out_ && memory_ == Memory::device) {
    if (a_) fill(0, a_.get());
    if (b_) fill(1, b_.get());
  }

  Launch select(const Case& asked) override {
    staged_ = {};  // the last variant's buffers go before the next one's come
    const Operands<T> operands{a_.get(), b_.get(), out_.get(), total_.get(), size_, repeat_of(asked)};
    if (asked.variant == "cpu-scalar") {
      staged_ = stage_on_cpu(operands, recipe_.cpu_scalar, 1);
    } else if (asked.variant == "cpu-simd") {
      const u32 threads = host::granted_threads(asked.threads.value_or(host::usable_threads()));
      staged_ = stage_on_cpu(operands, recipe_.cpu_simd, threads);
    } else {
      Shape shape{size_, asked.block, asked.grid, operands.repeat};
      if (asked.blocks_per_sm) shape.grid = *asked.blocks_per_sm * gpu::current_device().sms;
      const GpuVariant<T> plain = asked.variant == "cub" ? recipe_.cub : recipe_.textbook;
      staged_ = asked.variant == "tuned" ? stage(operands, recipe_.tuned, shape, Transfers::tuned)
                                         : stage(operands, plain, shape, Transfers::plain);
    }
    return staged_.launch;
  }

  void poison() override {
    staged_.poison();
    if (recipe_.output == Output::separate) poison(out_.get(), size_ * sizeof(T));
  }

  void reset() override {
    if (memory_ == Memory::managed) move_to_host();
    if (memory_ == Memory::pinned) gpu::wait_for(gpu::current_device().stream);  // the last run may still be copying
    if (recipe_.output == Output::in_place) fill(0, a_.get());
    if (total_) poison(total_.get(), sizeof(Total<T>));
  }

  [[nodiscard]] bool run_changes_inputs() const override {
    return recipe_.output == Output::in_place || memory_ == Memory::managed;
  }

  void run() override { staged_.run(); }

  Check check() override {
    if (!total_) return verifier_.check(out_.get(), std::nullopt);
    Total<T> total{};
    if (memory_ == Memory::device) {
      gpu::copy_now(&total, total_.get(), sizeof total);
    } else {
      total = *total_;
    }
    return verifier_.check(out_.get(), static_cast<double>(total));
  }

  [[nodiscard]] std::string route() const override { return staged_.route; }

 private:
  [[nodiscard]] std::shared_ptr<T> array_if(bool needed) const {
    return gpu::allocate_array<T>(memory_, needed ? size_ : 0);
  }

  void fill(u32 input, T* array) const {
    memory_ == Memory::device ? inputs_.fill_device(input, array) : inputs_.fill_host(input, array);
  }

  void poison(void* data, u64 bytes) const {
    if (memory_ == Memory::device) {
      CUDA_CHECK(cudaMemsetAsync(data, poison_byte, bytes, gpu::current_device().stream));
      return;
    }
    host::in_parallel(bytes, 2 * MiB, host::usable_threads(), [&](host::Share share) {
      std::memset(static_cast<char*>(data) + share.first, poison_byte, share.end - share.first);
    });
  }

  /// The outputs are there already: a run ends by bringing them back.
  void move_to_host() const {
    cudaStream_t stream = gpu::current_device().stream;
    for (const T* input : {a_.get(), b_.get()}) {
      if (input != nullptr) gpu::prefetch(input, size_ * sizeof(T), std::nullopt, stream);
    }
    gpu::wait_for(stream);
  }

  Recipe<T> recipe_;
  u64 size_;
  Memory memory_;
  std::shared_ptr<T> a_;
  std::shared_ptr<T> b_;
  std::shared_ptr<T> out_;
  std::shared_ptr<Total<T>> total_;
  Inputs<T> inputs_;
  Verifier<T> verifier_;
  Staged staged_;
};

}  // namespace

template <class T>
std::unique_ptr<Problem> make_problem(const Recipe<T>& recipe, const Task& task, const Settings& settings) {
  return std::make_unique<BuiltinProblem<T>>(recipe, task, settings);
}

template std::unique_ptr<Problem> make_problem(const Recipe<float>&, const Task&, const Settings&);
template std::unique_ptr<Problem> make_problem(const Recipe<double>&, const Task&, const Settings&);
template std::unique_ptr<Problem> make_problem(const Recipe<i32>&, const Task&, const Settings&);

}  // namespace gpubench
