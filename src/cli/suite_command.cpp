#include "cli/commands.hpp"
#include "cli/measure_flags.hpp"
#include "cli/measurement.hpp"
#include "core/errors.hpp"
#include "core/suite.hpp"

namespace gpubench::cli {
namespace {

int suite(const Arguments& arguments, Environment& environment) {
  return run_measurement(arguments, environment.hardware, [&](Settings settings) {
    const bool quick = arguments.has("--quick");
    settings.suite = suite_version(quick);
    // A CPU case rarely settles, and would take the whole of its second.
    if (!arguments.has("--max-time")) settings.max_time_s = quick ? 0.1 : 0.5;
    const Plan plan = suite_plan(environment.catalog, quick, parse_variants(arguments, suite_variants()),
                                 parse_axes(arguments, environment.hardware).devices);
    if (plan.empty()) throw InputError("--quick has no cub cases; choose another --variant, or leave out --quick");
    return Measurement{environment.catalog, plan, settings, demands_gpu(arguments, suite_variants())};
  });
}

}  // namespace

Command suite_command() {
  FlagGroup sampling = sampling_flags();
  for (Flag& flag : sampling.flags) {
    if (flag.name == "--max-time")
      flag.help = "the longest to sample a case for, in seconds (default 0.5; with --quick, 0.1)";
  }
  return {.name = "suite",
          .summary = "a fixed, versioned set of cases, the same on every machine",
          .groups = {{"Cases",
                      {{"--quick", "", "leave out cub, and sample for less time"},
                       variant_flag(variant_names(suite_variants())),
                       device_flag()}},
                     sampling,
                     saving_flags()},
          .examples = {{"suite --device all --json {host}.json", "this machine's file, for compare and fleet"},
                       {"suite --variant gpu --runs 5 --json new.json", "five fresh processes, for a regression gate"}},
          .run = suite};
}

}  // namespace gpubench::cli
