#include "user/user_problem.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "core/limits.hpp"
#include "core/units.hpp"
#include "gpu/device.hpp"
#include "gpu/stream.hpp"
#include "kernels/common/random.hpp"
#include "user/guarded_array.hpp"

namespace gpubench::user {
namespace {

/// Loose enough for a sum of millions of terms in another order.
double default_tolerance(Type scalar) { return scalar == Type::f64 ? 1e-10 : scalar == Type::f32 ? 1e-4 : 1e-2; }

struct Array {
  size_t position;  // among the kernel's parameters, from 1
  Role role;
  std::shared_ptr<GuardedArray> data;
};

using Arrays = std::vector<Array>;

bool depends_on_shape(const Call& call) {
  return std::ranges::any_of(call.arguments, [](const Argument& a) {
    return a.is_array() && (a.source == Source::grid || a.source == Source::block);
  });
}

/// A kernel bound to its arguments, ready to launch.
class Invocation {
 public:
  Invocation() = default;

  Invocation(const void* kernel, const Call& call, const Arrays& arrays, Extents extents, SharedMemory shared)
      : kernel_(kernel), extents_(extents), shared_bytes_(shared.bytes_for(extents.block)) {
    require_launchable(call.signature.name);
    auto array = arrays.begin();
    for (const Argument& argument : call.arguments) {
      values_.push_back(argument.is_array() ? reinterpret_cast<u64>((array++)->data->scalars().data)
                                            : argument.amount(extents));
    }
  }

  void launch() {
    std::vector<void*> addresses;  // little-endian, so a narrower parameter reads the low bytes
    addresses.reserve(values_.size());
    for (u64& value : values_) addresses.push_back(&value);
    CUDA_CHECK(cudaLaunchKernel(kernel_, static_cast<u32>(extents_.grid), extents_.block, addresses.data(),
                                shared_bytes_, gpu::current_device().stream));
  }

  [[nodiscard]] Launch describe() const {
    return gpu::describe_launch(kernel_, extents_.block, extents_.grid, shared_bytes_);
  }

 private:
  void require_launchable(const std::string& name) const {
    cudaFuncAttributes attributes{};
    CUDA_CHECK(cudaFuncGetAttributes(&attributes, kernel_));
    if (extents_.block > static_cast<u32>(attributes.maxThreadsPerBlock)) {
      throw CaseSkipped(formatted("the registers or launch bounds of {} allow at most {} threads a block", name,
                                  attributes.maxThreadsPerBlock));
    }
    if (extents_.grid > limits::grid)
      throw CaseSkipped("one thread per element takes more blocks than CUDA allows; raise --block");
    const auto most =
        static_cast<u64>(gpu::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu::current_device().index));
    if (attributes.sharedSizeBytes + shared_bytes_ > most) {
      throw CaseSkipped(formatted("needs {} of shared memory a block, and this GPU has {}",
                                  bytes_text(attributes.sharedSizeBytes + shared_bytes_), bytes_text(most)));
    }
    if (shared_bytes_ > static_cast<u64>(attributes.maxDynamicSharedSizeBytes)) {
      CUDA_CHECK(
          cudaFuncSetAttribute(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared_bytes_)));
    }
  }

  const void* kernel_ = nullptr;
  Extents extents_{};
  u64 shared_bytes_ = 0;
  std::vector<u64> values_;
};

/// What the kernel did that no kernel may: write outside an array, or into an input.
std::optional<std::string> trespass(const Arrays& arrays) {
  for (const Array& array : arrays) {
    if (const auto where = array.data->overrun())
      return formatted("argument {} was written {}", array.position, *where);
    if (array.role != Role::in) continue;
    if (const u64 at = array.data->changes().first_difference; at != Survey::none) {
      return formatted("argument {} is an input, but its {} was changed", array.position,
                       array.data->name_of_scalar(at));
    }
  }
  return std::nullopt;
}

class UserProblem final : public Problem {
 public:
  UserProblem(std::shared_ptr<const Program> program, const Task& task, u64 seed)
      : program_(std::move(program)), device_(task.device.value_or(0)), seed_(seed) {}

  Launch select(const Case& asked) override {
    const Build& build = program_->build_for(asked);
    const Call& call = build.kernels.at(asked.kernel);
    const Extents extents = program_->extents_of({asked, device_});
    const auto lacks_shared = [&](const Call& c) {
      return program_->shared.bytes == 0 && c.signature.uses_dynamic_shared.value_or(true);
    };
    advice_ = lacks_shared(call) || (build.reference && lacks_shared(*build.reference))
                  ? formatted("If the kernel needs dynamic shared memory, {}", shared_advice)
                  : "";
    if (&build != build_ || depends_on_shape(call)) {
      build_ = nullptr;
      expected_.clear();
      arrays_.clear();
      arrays_ = make_arrays(call, extents, {});
      if (build.reference) run_reference(build, *build.reference, reference_extents(*build.reference, extents));
      build_ = &build;
    }
    invocation_ = invocation(build, call, arrays_, extents);
    is_own_reference_ = build.reference && build.reference->signature.symbol == call.signature.symbol &&
                        extents == reference_extents(call, extents);
    return invocation_.describe();
  }

  // Outputs cannot be poisoned: the kernel may read them. They start from zeros or from known values.
  void poison() override {}

  void reset() override {
    for (const Array& array : arrays_) {
      if (array.role != Role::in) array.data->restore();
    }
  }

  void run() override { invocation_.launch(); }

  Check check() override {
    Check check{.fault = trespass(arrays_), .has_reference = !expected_.empty() && !is_own_reference_};
    double sum = 0;
    bool changed = false;
    for (size_t i = 0; i < arrays_.size(); ++i) {
      if (arrays_[i].role == Role::in) continue;
      const Survey changes = arrays_[i].data->changes();
      changed = changed || changes.first_difference != Survey::none;
      sum += changes.sum;
      if (check.has_reference) compare(arrays_[i], *expected_[i].data, check);
    }
    if (std::isfinite(sum)) check.answer.value = sum;
    if (changed || check.fault) return check;
    if (expected_.empty() || reference_changed_output()) {
      check.fault =
          std::string("the kernel changed no output; check --args, the launch shape and the kernel's bounds test") +
          (expected_.empty() ? ". If it rightly leaves positive inputs alone, name a --reference" : "");
    } else {
      check.doubt =
          "neither the kernel nor its reference changed any output; check --args, unless they rightly leave positive "
          "inputs alone";
    }
    return check;
  }

  [[nodiscard]] std::string route() const override { return "device pointers, between guard bands"; }

  [[nodiscard]] std::string advice_on_failure() const override { return advice_; }

 private:
  [[nodiscard]] Invocation invocation(const Build& build, const Call& call, const Arrays& arrays,
                                      Extents extents) const {
    return {build.libraries.at(device_)->kernel(call.signature.symbol), call, arrays, extents, program_->shared};
  }

  /// Inputs are taken from `shared`, if it has any, instead of being made again.
  [[nodiscard]] Arrays make_arrays(const Call& call, Extents extents, const Arrays& shared) const {
    Arrays arrays;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Argument& argument = call.arguments[i];
      if (!argument.is_array()) continue;
      const u64 key = scramble(seed_, arrays.size());
      const Pattern pattern = argument.role == Role::out ? Pattern() : key;
      auto data = argument.role == Role::in && !shared.empty()
                      ? shared.at(arrays.size()).data
                      : std::make_shared<GuardedArray>(argument.type, argument.amount(extents), pattern,
                                                       scramble(key, UINT32_MAX));
      arrays.push_back({i + 1, argument.role, std::move(data)});
    }
    return arrays;
  }

  /// At one plain shape, so that a kernel and its reference cannot go wrong together at an awkward
  /// one. Only where an array's length follows the shape must the reference share it.
  [[nodiscard]] Extents reference_extents(const Call& reference, Extents extents) const {
    if (depends_on_shape(reference)) return extents;
    return {extents.size, program_->reference_block, divide_up(extents.size, program_->reference_block)};
  }

  void run_reference(const Build& build, const Call& reference, Extents extents) {
    expected_ = make_arrays(reference, extents, arrays_);
    try {
      invocation(build, reference, expected_, extents).launch();
      gpu::wait_for(gpu::current_device().stream);
    } catch (const GpuLost& failure) {
      throw GpuLost(formatted("in the reference kernel, {}", failure.what()));
    }
    if (const auto fault = trespass(expected_)) throw CaseFailed("in the reference kernel, " + *fault);
  }

  [[nodiscard]] bool reference_changed_output() const {
    return std::ranges::any_of(expected_, [](const Array& array) {
      return array.role != Role::in && array.data->changes().first_difference != Survey::none;
    });
  }

  void compare(const Array& array, const GuardedArray& expected, Check& check) const {
    const Scalars found = array.data->scalars();
    const Survey right = expected.changes();
    const double relative = is_floating(found.type) ? program_->tolerance.value_or(default_tolerance(found.type)) : 0;
    // A result near zero is usually a difference of larger terms, and carries their rounding errors.
    const double typical = right.magnitude / static_cast<double>(found.count);
    if (std::isfinite(right.sum)) check.answer.expected = check.answer.expected.value_or(0) + right.sum;
    check.answer.tolerance = check.answer.tolerance.value_or(0) + 2 * relative * right.magnitude;

    const u64 at = survey_against(found, expected.scalars().data, relative, typical).first_difference;
    if (at == Survey::none || check.fault) return;
    check.fault = formatted("{} of argument {} is {:.9g}, and the reference has {:.9g} (relative tolerance {:g})",
                            array.data->name_of_scalar(at), array.position, scalar_at(found, at),
                            scalar_at(expected.scalars(), at), relative);
  }

  std::shared_ptr<const Program> program_;
  u32 device_;
  u64 seed_;
  const Build* build_ = nullptr;  // that the arrays were made for
  Arrays arrays_;
  Arrays expected_;  // as the reference left them
  Invocation invocation_;
  std::string advice_;
  bool is_own_reference_ = false;  // the very same launch, which could only agree with itself
};

Work user_work(const Program& program, const Task& task) {
  const Build& build = program.build_for(task.asked);
  Work work;
  u64 written_bytes = 0;
  for (const Argument& argument : build.kernels.at(task.asked.kernel).arguments) {
    if (!argument.is_array()) continue;
    const u64 bytes = argument.amount(program.extents_of(task)) * argument.type.bytes();
    work.bytes += argument.role == Role::inout ? 2 * bytes : bytes;
    work.bytes_lower_bound = work.bytes_lower_bound || argument.role == Role::filled;
    work.working_set_bytes += bytes;
    written_bytes += argument.is_written() ? bytes : 0;
    work.footprint.device_bytes +=
        (bytes + 2 * GuardedArray::guard_bytes) * (argument.is_written() && build.reference ? 2 : 1);
  }
  work.writes_array = written_bytes > work.working_set_bytes / 32;  // more than a total, or one for each block
  return work;
}

}  // namespace

Kernel make_user_kernel(const std::string& name, const Params& arguments,
                        const std::shared_ptr<const Program>& program) {
  return {.name = name,
          .variants = {{.name = user_variant, .on_gpu = true, .takes_block = true, .takes_grid = true}},
          .arguments = arguments,
          .work = [program](const Task& task, const Settings& /*settings*/) { return user_work(*program, task); },
          .prepare = [program](const Task& task, const Settings& settings) -> std::unique_ptr<Problem> {
            return std::make_unique<UserProblem>(program, task, settings.seed);
          }};
}

}  // namespace gpubench::user
