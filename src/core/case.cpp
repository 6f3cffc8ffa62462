#include "core/case.hpp"

#include <tuple>

#include "core/formatted.hpp"
#include "core/units.hpp"

namespace gpubench {

bool Case::operator<(const Case& other) const {
  const auto fields = [](const Case& c) {
    return std::tie(c.kernel, c.type, c.size, c.variant, c.memory, c.cache, c.block, c.grid, c.blocks_per_sm, c.threads,
                    c.params);
  };
  return fields(*this) < fields(other);
}

bool Task::operator<(const Task& other) const {
  return device != other.device ? device < other.device : asked < other.asked;
}

u32 repeat_of(const Case& asked) {
  const auto repeat = asked.params.find("repeat");
  return repeat == asked.params.end() ? 1 : static_cast<u32>(std::stoul(repeat->second));
}

Task without_shape(Task task) {
  task.asked.block = task.asked.grid = task.asked.blocks_per_sm = std::nullopt;
  return task;
}

std::string describe(const Case& asked) {
  Strings words{asked.kernel, asked.is_users() ? "" : asked.variant};
  if (asked.type) words.push_back(name_of(*asked.type));
  if (asked.size != 0) words.push_back(size_text(asked.size));
  if (asked.memory && asked.memory != Memory::device) words.push_back(name_of(*asked.memory));
  if (asked.cache == Cache::warm) words.emplace_back("warm");
  if (asked.block) words.push_back(formatted("block {}", *asked.block));
  if (asked.grid) words.push_back(formatted("grid {}", *asked.grid));
  if (asked.blocks_per_sm) words.push_back(formatted("grid {}/SM", *asked.blocks_per_sm));
  if (asked.threads) words.push_back(counted(*asked.threads, "thread"));
  words.push_back(describe(asked.params));
  std::erase(words, "");
  return join(words, " ");
}

std::string describe(const Params& params) {
  Strings words;
  for (const auto& [name, value] : params) words.push_back(formatted("{}={}", name, value));
  return join(words, " ");
}

}  // namespace gpubench
