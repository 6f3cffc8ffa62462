#include "cli/choices.hpp"
#include "cli/commands.hpp"
#include "cli/measure_flags.hpp"
#include "cli/measurement.hpp"

namespace gpubench::cli {
namespace {

Strings type_names(const std::vector<Type>& types) {
  Strings names;
  for (const Type type : types) names.push_back(name_of(type));
  return names;
}

void require_classic_input(const Kernel& kernel, const std::vector<Type>& types) {
  if (kernel.classic_types.empty())
    throw InputError(formatted("--input classic: {} has no classroom data; use --input random", kernel.name));
  for (const Type type : types) {
    if (std::ranges::count(kernel.classic_types, type) > 0) continue;
    throw InputError(formatted("--input classic: {} has classroom data only in {}, not in {}", kernel.name,
                               listed(type_names(kernel.classic_types), "and"), name_of(type)));
  }
}

int benchmark(const Arguments& arguments, Environment& environment) {
  const Kernel& kernel = kernel_named(environment.catalog, arguments.command());
  return run_measurement(arguments, environment.hardware, [&](const Settings& settings) {
    Axes axes = parse_axes(arguments, environment.hardware);
    Strings types = split(lower_case(arguments.list("--type").value_or(name_of(kernel.types[0]))), ',');
    for (std::string& name : types) {
      if (const auto type = type_named(name)) name = name_of(*type);
    }
    axes.types = parse_enums<Type>("--type", join(types, ","), type_names(kernel.types));
    axes.variants = parse_variants(arguments, kernel.variants);
    if (settings.input == Input::classic) require_classic_input(kernel, axes.types);
    Measurement measurement{
        .catalog = {kernel}, .settings = settings, .demands_gpu = demands_gpu(arguments, kernel.variants)};
    extend_plan(measurement.plan, kernel, axes);
    return measurement;
  });
}

FlagGroup axis_flags(const Kernel& kernel) {
  Strings types = type_names(kernel.types);
  types.emplace_back("all");
  Strings memories = names_of<Memory>();
  memories.emplace_back("all");

  FlagGroup group{axes_title,
                  {size_flag(kernel),
                   {"--type", "LIST", formatted("{} (default {})", listed(types, "or"), types[0]), {"-t"}, types},
                   variant_flag(variant_names(kernel.variants))}};
  std::ranges::move(launch_flags(), std::back_inserter(group.flags));
  group.flags.push_back({"--memory",
                         "LIST",
                         "where the data starts and the answer ends: device (the default: only the kernel is timed), "
                         "pinned, pageable, managed or all",
                         {},
                         memories});
  group.flags.push_back({"--threads", "LIST", "for cpu-simd (default: all that the process may use)"});
  if (kernel.takes_repeat)
    group.flags.push_back(
        {"--repeat", "LIST", "times each element is recomputed and stored in one launch (default 1)"});
  group.flags.push_back(device_flag());
  return group;
}

}  // namespace

Command kernel_command(const Kernel& kernel) {
  const std::string inputs = kernel.classic_types.empty() ? "random, the only kind for this kernel"
                                                          : "random (the default) or classic, the classroom data";
  return {
      .name = kernel.name,
      .summary = kernel.summary,
      .groups = {axis_flags(kernel),
                 {"Input", {{"--input", "KIND", inputs, {}, names_of<Input>()}, seed_flag()}},
                 sampling_flags(),
                 saving_flags()},
      .examples = {{kernel.name, "all five variants at the default size"},
                   {kernel.name + " --size 2^10:2^28:x4 --variant tuned,cpu-simd", "the size from which the GPU wins"},
                   {kernel.name + " --variant tuned --block 32:1024:32 --json sweep.json",
                    "the best block size, saved"}},
      .run = benchmark};
}

}  // namespace gpubench::cli
