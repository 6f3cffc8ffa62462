#include <numeric>

#include "arrays/array.hpp"
#include "gpu/memory.hpp"
#include "gpu/stream.hpp"
#include "host/facts.hpp"
#include "host/threads.hpp"
#include "kernels/builtin.hpp"
#include "kernels/transfer/staging.hpp"
#include "kernels/verifier.hpp"

namespace gpubench {
namespace {

constexpr u64 cpu_granule = 16;  // whole cache lines, in every type

template <class T>
BoundCase stage_on_cpu(const Operands<T>& operands, CpuVariant<T> variant, u32 threads) {
  const auto used = static_cast<u32>(std::min<u64>(threads, divide_up(operands.size, cpu_granule)));
  return {.launch = {.threads = used},
          .route = "host memory",
          .run = [=, parts = std::vector<Total<T>>(used)]() mutable {
            host::in_parallel(operands.size, cpu_granule, used, [&](host::Share share) {
              parts[share.thread] = variant(operands, share.first, share.end);
            });
            if (operands.total != nullptr)
              *operands.total = std::accumulate(parts.begin(), parts.end(), Total<T>{});
          }};
}

template <class T>
class BuiltinProblem final : public Problem {
 public:
  BuiltinProblem(const KernelSpec<T>& spec, const Task& task, const Settings& settings)
      : spec_(spec),
        type_(task.asked.job.type.value_or(Type{})),
        size_(task.asked.job.size),
        memory_(task.asked.timing.memory.value_or(Memory::pageable)),
        a_(array_if(spec.inputs > 0)),
        b_(array_if(spec.inputs > 1)),
        out_(spec.output == Output::in_place ? a_ : array_if(spec.output == Output::separate)),
        total_({is_floating(type_) ? Type::f64 : Type::i64}, spec.has_total ? 1 : 0, memory_),
        inputs_(spec, size_, settings),
        verifier_(spec, inputs_, size_, out_.elements()) {
    if (spec.inputs > 0) inputs_.fill(0, a_.elements());
    if (spec.inputs > 1) inputs_.fill(1, b_.elements());
  }

  BoundCase bind(const Case& asked) override {
    BoundCase bound = stage_variant(asked);
    bound.poison = [this, poison_copies = bound.poison] {
      poison_copies();
      if (spec_.output == Output::separate) poison(out_.elements());
    };
    bound.reset = [this] { reset(); };
    bound.check = [this] {
      return verifier_.check(spec_.has_total ? std::optional(element_at(total_.elements(), 0))
                                             : std::nullopt);
    };
    bound.run_changes_inputs = spec_.output == Output::in_place || memory_ == Memory::managed;
    return bound;
  }

 private:
  [[nodiscard]] Array array_if(bool needed) const { return {{type_}, needed ? size_ : 0, memory_}; }

  [[nodiscard]] BoundCase stage_variant(const Case& asked) const {
    const Params& params = asked.job.params;
    const auto repeat =
        static_cast<u32>(params.contains("repeat") ? std::stoul(params.at("repeat")) : 1);
    const Operands<T> operands{a_.data<T>(), b_.data<T>(), out_.data<T>(), total_.data<Total<T>>(),
                               size_,        repeat};
    const VariantSpec<T>& variant = spec_.variant(asked.implementation.variant);
    const LaunchRequest& launch = asked.launch;
    if (const auto* loop = std::get_if<CpuVariant<T>>(&variant.code)) {
      const u32 threads =
          variant.takes.threads ? launch.threads.value_or(host::usable_threads()) : 1;
      return stage_on_cpu(operands, *loop, host::granted_threads(threads));
    }
    Shape shape{size_, launch.block, launch.grid, repeat};
    if (launch.blocks_per_sm) shape.grid = *launch.blocks_per_sm * gpu::current_device().sms;
    return stage(operands, std::get<GpuVariant<T>>(variant.code), shape, variant.transfers);
  }

  void reset() const {
    // Managed inputs go back to the host. The outputs are there already: a run ends by bringing
    // them back.
    for (const Elements input : {a_.elements(), b_.elements()}) {
      if (memory_ == Memory::managed && input.count > 0)
        gpu::prefetch(input.data, input.bytes(), std::nullopt, gpu::current_device().stream);
    }
    // The last run may still be copying.
    if (memory_ == Memory::managed || memory_ == Memory::pinned)
      gpu::wait_for(gpu::current_device().stream);
    if (spec_.output == Output::in_place) inputs_.fill(0, a_.elements());
    if (spec_.has_total) poison(total_.elements());
  }

  KernelSpec<T> spec_;
  Type type_;
  u64 size_;
  Memory memory_;
  Array a_;
  Array b_;
  Array out_;
  Array total_;
  Inputs<T> inputs_;
  Verifier<T> verifier_;
};

}  // namespace

template <class T>
std::unique_ptr<Problem> make_problem(const KernelSpec<T>& spec, const Task& task,
                                      const Settings& settings) {
  return std::make_unique<BuiltinProblem<T>>(spec, task, settings);
}

template std::unique_ptr<Problem> make_problem(const KernelSpec<float>&, const Task&,
                                               const Settings&);
template std::unique_ptr<Problem> make_problem(const KernelSpec<double>&, const Task&,
                                               const Settings&);
template std::unique_ptr<Problem> make_problem(const KernelSpec<i32>&, const Task&,
                                               const Settings&);

}  // namespace gpubench
