#include "kernels/common/recipe.hpp"

#include <algorithm>

#include "kernels/common/builtin_problem.hpp"
#include "kernels/common/pipeline.hpp"

namespace gpubench {
namespace {

Type type_of(const AnyRecipe& recipe) { return std::array{Type::f32, Type::f64, Type::i32}.at(recipe.index()); }

const AnyRecipe& recipe_for(const Builtin& builtin, const Task& task) {
  return *std::ranges::find(builtin.recipes, task.asked.type, type_of);
}

Footprint footprint_of(const Task& task, u64 array_bytes) {
  if (!task.on_gpu()) return {.host_bytes = array_bytes};
  if (task.asked.memory == Memory::device) return {.device_bytes = array_bytes};
  if (task.asked.memory == Memory::managed || task.asked.variant != "tuned") return {array_bytes, array_bytes};
  const u64 lane_bytes = std::min(2 * array_bytes, max_pipeline_bytes);
  return {array_bytes + (task.asked.memory == Memory::pageable ? lane_bytes : 0), lane_bytes};
}

template <class T>
Work work_of(const Recipe<T>& recipe, const Task& task, const Settings& settings) {
  const u64 array_bytes = task.asked.size * sizeof(T);
  const bool writes = recipe.output != Output::none;
  const u64 held_bytes = (recipe.inputs + (recipe.output == Output::separate ? 1 : 0)) * array_bytes;
  Work work{.bytes = (recipe.inputs + (writes ? 1 : 0)) * array_bytes,
            .working_set_bytes = held_bytes,
            .writes_array = writes,
            .footprint = footprint_of(task, held_bytes)};
  if (settings.input == Input::classic) work.footprint.host_bytes += task.asked.size * sizeof(i32);  // the draws
  return work;
}

}  // namespace

Kernel make_kernel(const Builtin& builtin) {
  Kernel kernel{
      .name = builtin.name,
      .summary = builtin.summary,
      .variants = {{.name = "textbook", .on_gpu = true, .takes_block = true, .takes_grid = builtin.textbook_takes_grid},
                   {.name = "tuned", .on_gpu = true, .takes_block = true, .takes_grid = true},
                   {.name = "cub", .on_gpu = true},
                   {.name = "cpu-scalar"},
                   {.name = "cpu-simd", .takes_threads = true}},
      .default_size = builtin.default_size,
      .counts_steps = std::visit([](const auto& recipe) { return recipe.inputs == 0; }, builtin.recipes.front()),
      .takes_repeat = builtin.takes_repeat};
  for (const AnyRecipe& any : builtin.recipes) {
    kernel.types.push_back(type_of(any));
    if (std::visit([](const auto& recipe) { return recipe.classic != nullptr; }, any)) {
      kernel.classic_types.push_back(type_of(any));
    }
  }
  kernel.work = [builtin](const Task& task, const Settings& settings) {
    Work work =
        std::visit([&](const auto& recipe) { return work_of(recipe, task, settings); }, recipe_for(builtin, task));
    if (builtin.scratch_bytes != nullptr) work.footprint.device_bytes += builtin.scratch_bytes(task.asked);
    return work;
  };
  kernel.prepare = [builtin](const Task& task, const Settings& settings) {
    return std::visit([&](const auto& recipe) { return make_problem(recipe, task, settings); },
                      recipe_for(builtin, task));
  };
  return kernel;
}

}  // namespace gpubench
