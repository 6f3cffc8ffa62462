// One job of a user's calls: its data, a bound case for each call, and the reference's answers.
#pragma once

#include "user/builds.hpp"
#include "user/call_data.hpp"

namespace gpubench::user {

/// A case is timed on the first set of inputs, and checked once more on the second.
constexpr size_t input_sets = 2;
using InputSets = std::array<std::shared_ptr<const StartingValues>, input_sets>;

/// What the reference made of each set of inputs. It lies on the host.
struct RightAnswers {
  Job job;
  Params macros;
  InputSets inputs;
  std::array<Reference, input_sets> references;
  std::optional<std::string> doubt;  ///< why there are none
  double seconds = 0;
};

/// What all the problems of one benchmark share.
struct CallProgram {
  std::shared_ptr<Builds> builds;
  /// A copy for each GPU, since each has its own handles.
  std::map<std::tuple<Params, std::optional<u32>, Version>, CallLibrary> libraries;
  /// The CPU's and the GPU's problems can both use them.
  std::shared_ptr<const RightAnswers> last_answers;

  [[nodiscard]] const Calls& calls() const { return builds->source.calls; }

  CallLibrary& library(const Params& macros, std::optional<u32> device,
                       Version version = Version::current) {
    if (!device || !builds->gpus.contains(*device)) device = builds->first_gpu();
    const std::string& image =
        (version == Version::old ? builds->old : builds)->get(macros, device).image;
    return libraries.try_emplace({macros, device, version}, image).first->second;
  }

  /// The version whose reference is right.
  [[nodiscard]] Version trusted() const { return builds->old ? Version::old : Version::current; }
};

std::unique_ptr<Problem> make_call_problem(std::shared_ptr<CallProgram> program, const Task& task,
                                           const Settings& settings);

}  // namespace gpubench::user
