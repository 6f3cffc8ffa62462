#include "user/call_problem.hpp"

#include <algorithm>

#include "base/formatted.hpp"
#include "gpu/device.hpp"
#include "gpu/stream.hpp"
#include "host/facts.hpp"
#include "user/call_source.hpp"

namespace gpubench::user {
namespace {

/// A reference that takes longer than this runs once for each value of each macro, and not for
/// every combination, so long as its answer stays the same and is not disputed.
constexpr double slow_reference_s = 0.5;

Dim3 block_of(const LaunchRequest& launch) {
  return launch.block_shape.value_or(Dim3{launch.block.value_or(default_block), 1, 1});
}

void finish(Processor processor) {
  if (processor == Processor::gpu) gpu::wait_for(gpu::current_device().stream);
}

/// Whether the GPU is still at work once the stream, and all that call_support.hpp joins to it, has
/// drained.
bool leaves_work_running(const std::function<void()>& run_again) {
  const auto wait_s = [] {
    const double start_s = host::now_s();
    CUDA_CHECK(cudaDeviceSynchronize());
    return host::now_s() - start_s;
  };
  for (int tries = 0; tries < 5; ++tries) {  // once may be a descheduled thread
    if (tries > 0) run_again();
    // The second wait, which has nothing to wait for, shows what a busy machine adds.
    if (const double first_s = wait_s(); first_s < 1e-4 + 4 * wait_s()) return false;
  }
  return true;
}

class CallProblem final : public Problem {
 public:
  CallProblem(std::shared_ptr<CallProgram> program, const Task& task, const Settings& settings)
      : program_(std::move(program)),
        calls_(program_->calls()),
        job_(task.asked.job),
        device_(task.device),
        processor_(task.on_gpu() ? Processor::gpu : Processor::cpu),
        sizes_(size_arguments(calls_, job_)),
        settings_(settings) {}

  BoundCase bind(const Case& asked) override { return bind_version(asked, Version::current, 0); }

  BoundCase bind_version(const Case& asked, Version version, u32 copy) override {
    const Params& macros = asked.implementation.macros;
    const auto statement = std::ranges::find(calls_.variants, asked.implementation.variant,
                                             [](const Statement& s) { return s.variant.name; });
    CallLibrary& library = program_->library(macros, device_, version, copy);
    const auto function =
        library.function(variant_symbol(static_cast<size_t>(statement - calls_.variants.begin())));
    take_inputs(macros);
    const Dim3 block = block_of(asked.launch);
    const bool is_reference = statement->variant.is_reference && version == program_->trusted();
    const bool is_same_call =
        is_reference && (!statement->variant.takes.block || block == reference_block(macros));
    const bool in_sweep = Space::product(program_->builds->axes, statement->variant.takes) > 1;

    const auto prepare = [&library, data = workspace_, inputs = inputs_](size_t set) {
      data->prepare(inputs.at(set), library);
    };
    const auto run = [=, this, &library, data = workspace_] {
      try {
        data->run(library, function, block);
      } catch (const LaunchRefused& refusal) {
        if (!in_sweep) throw;
        if (is_reference) refused_by_reference_.emplace(macros, block);
        throw CaseSkipped(refused_launch + std::string(refusal.what()));
      }
    };
    const auto run_on = [=, this](size_t set) {
      prepare(set);
      run();
      finish(processor_);
    };
    const auto check = [=, this, data = workspace_, inputs = inputs_](size_t set) {
      if (device_ && set == 0 && !settings_.profile && leaves_work_running([&] { run_on(set); }))
        return Check{.fault =
                         "it leaves work running on a stream that cannot be timed; make `stream` "
                         "wait for that work"};
      Check verdict = is_same_call ? check_operands(data->operands(), {.is_same_call = true})
                                   : judge(*data, inputs, set, macros);
      if (is_same_call && !verdict.fault && !verdict.doubt && program_->sweeps_lone_call())
        verdict.doubt = difference_from_first(*data, inputs[0]->layouts, macros);
      if (is_reference && !verdict.doubt) verdict.doubt = lone_reference;
      return verdict;
    };
    BoundCase bound{.route = device_ ? "device pointers, between guard bands"
                                     : "host pointers, between guard bands",
                    .run = run,
                    .reset = [=] { prepare(0); },
                    .check = [=] { return check(0); },
                    .advice = version == Version::old ? in_old_version : ""};
    if (!is_same_call) {
      bound.check_on_other_inputs = [=] {
        run_on(1);
        return check(1);
      };
    }
    return bound;
  }

 private:
  [[nodiscard]] std::shared_ptr<const StartingValues> draw(const Params& macros, u64 set) const {
    const CallLibrary& library = program_->library(macros, device_);
    return std::make_shared<StartingValues>(calls_, library, library.describe(calls_, job_).data,
                                            sizes_, scramble(settings_.seed, set));
  }

  /// Most macros change the code and not the data, which then stays where it is.
  void take_inputs(const Params& macros) {
    if (macros_with_these_inputs_.contains(macros)) return;
    const auto first = draw(macros, 0);
    if (program_->builds->old &&
        program_->library(macros, device_, Version::old).describe(calls_, job_).data !=
            first->layouts)
      throw CaseFailed("the data has other types or lengths in the old version");
    if (!workspace_ || !first->same_as(*inputs_[0])) {
      macros_with_these_inputs_.clear();
      const auto& last = program_->last_answers;
      inputs_ = last && last->job == job_ && first->same_as(*last->inputs[0])
                    ? last->inputs
                    : InputSets{first, draw(macros, 1)};
      workspace_.reset();
      workspace_ = std::make_shared<Workspace>(calls_, first->layouts, processor_, sizes_);
    }
    macros_with_these_inputs_.insert(macros);
  }

  /// The first block that is asked for with these macros, since a kernel may work with no other; or
  /// the next, if the GPU has refused that.
  [[nodiscard]] Dim3 reference_block(const Params& macros) const {
    Axes axes = program_->builds->axes;
    for (MacroAxis& macro : axes.macros) macro.values = {macros.at(macro.name)};
    Dim3 block = block_of({});
    for (const Task& task : Space(axes, {.block = true}, {{job_}}).all()) {
      block = block_of(task.asked.launch);
      if (!refused_by_reference_.contains({macros, block})) break;
    }
    return block;
  }

  /// Neither answer need be wrong, for a macro may change the job. But they are then no rivals.
  std::optional<std::string> difference_from_first(const Workspace& data,
                                                   const std::vector<Layout>& layouts,
                                                   const Params& macros) {
    std::optional<FirstAnswer>& first = program_->first_answer;
    if (!first || first->job != job_) {
      first.reset();
      first = {job_, macros, layouts,
               reference_of(data.operands(), settings_.tolerance, Memory::pageable)};
    }
    // Arrays of other lengths can be compared only by their sums.
    if (first->macros == macros || first->layouts != layouts ||
        !check_operands(data.operands(), beside(first->reference, data.operands())).fault)
      return std::nullopt;
    return other_answer + describe(first->macros);
  }

  Check judge(const Workspace& data, const InputSets& inputs, size_t set, const Params& macros) {
    auto& answers = program_->last_answers;
    const auto against_answers = [&] {
      if (answers->doubt) {
        Check check = check_operands(data.operands(), {.is_same_call = true});
        check.doubt = answers->doubt;
        return check;
      }
      if (local_source_ != answers) local_ = {};
      local_source_ = answers;
      if (!local_.at(set)) local_.at(set) = beside(answers->references.at(set), data.operands());
      return check_operands(data.operands(), *local_.at(set));
    };
    if (answers && answers->inputs == inputs) {
      if (answers->macros == macros) return against_answers();
      if (answers->seconds > slow_reference_s && !answers->doubt &&
          std::ranges::includes(answers->values_tried, macros)) {
        if (Check check = against_answers(); !check.fault) return check;
      }
    }
    local_ = {};
    local_source_ = nullptr;
    answers = run_reference(inputs, macros, std::exchange(answers, nullptr));
    return against_answers();
  }

  /// The reference's outputs, each in the kind of memory of the operand that it is compared with.
  static Reference beside(Reference reference, const OperandList& operands) {
    for (size_t i = 0; i < operands.size(); ++i) {
      Array& array = reference.operands[i].array;
      if (operands[i].use == Use::output && operands[i].array.elements().on_device())
        array = array.copy_in(Memory::device);
    }
    return reference;
  }

  void call_reference(Workspace& data, const CallLibrary& library, const Params& macros) {
    const Variant& variant = calls_.variants[calls_.reference()].variant;
    while (true) {
      const Dim3 block = reference_block(macros);
      try {
        data.run(library, library.function(variant_symbol(calls_.reference())), block);
        return finish(variant.processor);
      } catch (const LaunchRefused&) {
        refused_by_reference_.emplace(macros, block);
        if (!variant.takes.block || reference_block(macros) == block) throw;
        data.restore_outputs();
      }
    }
  }

  /// If it gives the earlier answers again on the first inputs, they stand for the others too.
  [[nodiscard]] std::shared_ptr<const RightAnswers> run_reference(
      const InputSets& inputs, const Params& macros, std::shared_ptr<const RightAnswers> earlier) {
    if (earlier && (earlier->inputs != inputs || earlier->doubt)) earlier = nullptr;
    const Variant& variant = calls_.variants[calls_.reference()].variant;
    auto answers = std::make_shared<RightAnswers>(
        RightAnswers{job_, macros, {macros.begin(), macros.end()}, inputs});
    if (variant.on_gpu() && !device_ && !program_->builds->first_gpu()) {
      answers->doubt = formatted("its reference, {}, needs a GPU, but {}", variant.name,
                                 program_->builds->why_no_gpu);
      return answers;
    }
    if (variant.on_gpu() && !device_) gpu::open_device(*program_->builds->first_gpu());
    CallLibrary& library = program_->library(macros, device_, program_->trusted());
    // In arrays of its own: a stray write must not be blamed on the variant that is being checked.
    Workspace data(calls_, inputs[0]->layouts, variant.processor, sizes_);
    const std::string context = formatted(
        "in the {}reference, {}", program_->builds->old ? "old version's " : "", variant.name);
    const auto run_on = [&](const std::shared_ptr<const StartingValues>& start) {
      data.prepare(start, library);
      const double start_s = host::now_s();
      in_context(context, [&] { call_reference(data, library, macros); });
      answers->seconds = host::now_s() - start_s;
      const auto fault = trespass(data.operands());
      // With no row of its own to be wrong, the run would end as if all were well.
      if (fault && !program_->times(variant.name)) throw CaseFailed(context + ", " + *fault);
      if (fault)
        answers->doubt = formatted("its reference, {}, is wrong: {}", variant.name, *fault);
    };
    const auto kept = [&] {
      return reference_of(data.operands(), settings_.tolerance, Memory::pageable);
    };
    const auto answer_to = [&](const std::shared_ptr<const StartingValues>& start) {
      run_on(start);
      return kept();
    };
    run_on(inputs[0]);
    if (earlier && !answers->doubt &&
        fingerprint_of(data.operands()) == fingerprint_of(earlier->references[0].operands)) {
      answers->references = earlier->references;
      answers->values_tried.insert(earlier->values_tried.begin(), earlier->values_tried.end());
      return answers;
    }
    earlier = nullptr;
    answers->references[0] = kept();
    answers->references[1] = answer_to(inputs[1]);

    // A total of terms of both signs may happen to be near 0, and is no more exact for that. Other
    // inputs show how large it usually is.
    const auto is_total = [](const Operand& o) {
      return o.use == Use::output && is_floating(o.array.type().scalar) &&
             o.array.elements().count < 16;
    };
    std::vector<double> typical = answers->references[0].typical;
    for (u64 set = 1; set < 5 && std::ranges::any_of(data.operands(), is_total); ++set) {
      const Reference other =
          set < input_sets ? answers->references.at(set) : answer_to(draw(macros, set));
      std::ranges::transform(typical, other.typical, typical.begin(), std::ranges::max);
      for (Reference& reference : answers->references) reference.typical = typical;
    }
    return answers;
  }

  std::shared_ptr<CallProgram> program_;
  const Calls& calls_;
  Job job_;
  std::optional<u32> device_;
  Processor processor_;
  std::vector<long long> sizes_;
  Settings settings_;

  InputSets inputs_;
  std::set<Params> macros_with_these_inputs_;
  std::shared_ptr<Workspace> workspace_;
  std::set<std::pair<Params, Dim3>> refused_by_reference_;
  std::shared_ptr<const RightAnswers> local_source_;
  // Its references, where this problem's arrays are.
  std::array<std::optional<Reference>, input_sets> local_;
};

}  // namespace

std::unique_ptr<Problem> make_call_problem(std::shared_ptr<CallProgram> program, const Task& task,
                                           const Settings& settings) {
  return std::make_unique<CallProblem>(std::move(program), task, settings);
}

}  // namespace gpubench::user
