#include "model/case.hpp"

#include "base/formatted.hpp"
#include "base/units.hpp"

namespace gpubench {

Task without_launch(Task task) {
  task.asked.launch = {};
  return task;
}

Params all_params(const Case& asked) {
  Params params = asked.job.params;
  params.merge(Params(asked.implementation.macros));
  params.merge(Params(asked.implementation.arguments));
  return params;
}

std::string describe(const Case& asked) {
  Strings words{asked.job.kernel, asked.implementation.variant};
  if (asked.job.type) words.push_back(name_of(*asked.job.type));
  if (asked.job.size != 0) words.push_back(size_text(asked.job.size));
  if (asked.timing.includes_copies()) words.push_back(name_of(*asked.timing.memory));
  if (asked.timing.cache == Cache::warm) words.emplace_back("warm");
  if (asked.launch.block) words.push_back(formatted("block {}", *asked.launch.block));
  if (asked.launch.grid) words.push_back(formatted("grid {}", *asked.launch.grid));
  if (asked.launch.blocks_per_sm)
    words.push_back(formatted("grid {}/SM", *asked.launch.blocks_per_sm));
  if (asked.launch.threads) words.push_back(counted(*asked.launch.threads, "thread"));
  words.push_back(describe(all_params(asked)));
  std::erase(words, "");
  return join(words, " ");
}

std::string describe(const Params& params) {
  Strings words;
  for (const auto& [name, value] : params) words.push_back(formatted("{}={}", name, value));
  return join(words, " ");
}

}  // namespace gpubench
