// One job of a user's calls: its data, a bound case for each call, and the reference's answers.
#pragma once

#include <algorithm>

#include "measure/space.hpp"
#include "user/builds.hpp"
#include "user/call_data.hpp"

namespace gpubench::user {

/// A case is timed on the first set of inputs, and checked once more on the second.
constexpr size_t input_sets = 2;
using InputSets = std::array<std::shared_ptr<const StartingValues>, input_sets>;

/// What the reference made of each set of inputs. It lies on the host.
struct RightAnswers {
  Job job;
  Params macros;                              ///< with which the reference last gave them
  std::set<Params::value_type> values_tried;  ///< each macro's values with which it has given them
  InputSets inputs;
  std::array<Reference, input_sets> references;
  std::optional<std::string> doubt;  ///< why there are none
  double seconds = 0;
};

/// What a call that has no other to check it gave with its first macros. It lies on the host.
struct FirstAnswer {
  Job job;
  Params macros;
  std::vector<Layout> layouts;
  Reference reference;
};

/// What all the problems of one benchmark share.
struct CallProgram {
  std::shared_ptr<Builds> builds;
  /// Loaded again for each GPU, since each has its own handles.
  std::map<std::tuple<Params, std::optional<u32>, Version, u32>, CallLibrary> libraries;
  /// The CPU's and the GPU's problems can both use them.
  std::shared_ptr<const RightAnswers> last_answers;
  std::optional<FirstAnswer> first_answer;

  [[nodiscard]] const Calls& calls() const { return builds->source.calls; }

  CallLibrary& library(const Params& macros, std::optional<u32> device,
                       Version version = Version::current, u32 copy = 0) {
    if (!device || !builds->gpus.contains(*device)) device = builds->first_gpu();
    const std::string& image =
        (version == Version::old ? builds->old : builds)->get(macros, device).image;
    CallLibrary& loaded =
        libraries.try_emplace({macros, device, version, copy}, image).first->second;
    if (loaded.has_exited()) loaded = CallLibrary(image);
    return loaded;
  }

  [[nodiscard]] bool times(const std::string& variant) const {
    const Strings& chosen = builds->axes.variants;
    return chosen.empty() || std::ranges::count(chosen, variant) > 0;
  }

  /// Whether the reference is the only call that is timed, over several values of a macro.
  [[nodiscard]] bool sweeps_lone_call() const {
    return !builds->old && Space::product(builds->axes, {}) > 1 &&
           std::ranges::none_of(calls().variants, [&](const Statement& statement) {
             return !statement.variant.is_reference && times(statement.variant.name);
           });
  }

  /// The version whose reference is right.
  [[nodiscard]] Version trusted() const { return builds->old ? Version::old : Version::current; }
};

std::unique_ptr<Problem> make_call_problem(std::shared_ptr<CallProgram> program, const Task& task,
                                           const Settings& settings);

}  // namespace gpubench::user
