// Judges what a user's call left in its arrays, by running the reference as seldom as is safe.
#pragma once

#include "user/call_program.hpp"

namespace gpubench::user {

/// For one job on one processor.
class Referee {
 public:
  Referee(CallProgram& program, const Task& task, Settings settings)
      : program_(program),
        job_(task.asked.job),
        device_(task.device),
        settings_(std::move(settings)) {}

  /// Of a call that has just run on one of these sets of inputs.
  Check judge(const OperandList& operands, const InputSets& inputs, size_t set,
              const Params& macros);

  /// Of the reference itself, which can only be seen to keep within its arrays.
  Check judge_reference(const OperandList& operands, const InputSets& inputs, const Params& macros);

  /// The reference's block: the first that is asked for with these macros, since a kernel may work
  /// with no other; or the next, if the GPU has refused that.
  [[nodiscard]] Dim3 block(const Params& macros) const;
  void note_refused(const Params& macros, Dim3 refused) { refused_.emplace(macros, refused); }

 private:
  Check against_answers(const OperandList& operands, size_t set);
  void renew_answers(const InputSets& inputs, const Params& macros,
                     std::shared_ptr<const RightAnswers> earlier);
  RightAnswers run_reference(const InputSets& inputs, const Params& macros,
                             std::shared_ptr<const RightAnswers> earlier);
  void call_reference(Workspace& data, const CallLibrary& library, const Params& macros);

  CallProgram& program_;
  Job job_;
  std::optional<u32> device_;
  Settings settings_;
  std::set<std::pair<Params, Dim3>> refused_;
  std::shared_ptr<const RightAnswers> local_source_;
  // Its references, where this job's arrays are.
  std::array<std::optional<Reference>, input_sets> local_;
};

}  // namespace gpubench::user
