// What the measuring commands share: their flags, and everything from a plan to the exit code.
#pragma once

#include "cli/outputs.hpp"
#include "cli/verdicts.hpp"
#include "measure/hardware.hpp"
#include "measure/plan.hpp"

namespace gpubench::cli {

struct MeasureOptions {
  Settings settings;
  Axes axes;
  std::optional<std::string> variants;
  bool all_devices = false;
  /// --device or --variant asks for one, so that having none is a failure.
  bool demands_gpu = false;
  std::optional<double> timeout_s;
  bool dry_run = false;
  OutputOptions outputs;
  bool resume = false;
  std::optional<std::string> label;
  bool verbose = false;
  Strings notices;
  std::optional<std::string> against;  ///< the old version's file
  VerdictOptions verdicts;
  // What --runs tells each of its processes:
  std::optional<u64> run_number;
  std::optional<std::string> journal;
};

constexpr const char* axes_title =
    "Axes (a value, a list 128,256 or a range 32:1024:32, 2^10:2^28:x4)";

/// An axis of whole numbers from 1 to `most`.
Command::Store counts_into(std::vector<u64>& axis, u64 most, MeasureOptions& options);

void add_size_flag(Command& command, MeasureOptions& options, const Benchmark& benchmark);
void add_variant_flag(Command& command, MeasureOptions& options,
                      const std::vector<Variant>& variants);
/// --grid, --blocks-per-sm and --cache.
void add_launch_flags(Command& command, MeasureOptions& options);
void add_device_flag(Command& command, MeasureOptions& options);
void add_seed_flag(Command& command, MeasureOptions& options);
/// The sections on sampling and on output.
void add_measuring_flags(Command& command, MeasureOptions& options,
                         const std::string& default_max_time = "1");

/// Turns --variant into that axis, once the variants are known.
void choose_variants(MeasureOptions& options, const std::vector<Variant>& variants);

/// What a measuring command wants measured.
struct Measurement {
  Catalog catalog;
  Plan plan;
  Strings inputs;  ///< files that it has read, besides its operands
  /// What was wrong with the input, though the measurement could go on without it. It ends in exit
  /// code 2.
  std::function<std::optional<std::string>()> input_fault = [] { return std::nullopt; };
};

/// The rest of every measuring command: --dry-run, --runs, --resume, signals, outputs and the exit
/// code. `plan` may complete the options, compile code and use the GPU.
int run_measurement(const Command& command, MeasureOptions& options, Hardware& hardware,
                    const std::function<Measurement()>& plan);

/// Runs the measuring itself. If an error or a signal stops it, says so and returns the exit code.
std::optional<int> code_if_stopped(const std::function<void()>& measuring);
/// For a report that was measured to its end.
int exit_code_of(const Report& report);

/// Throws an InputError for flags that do not go with --against, or that need it.
void require_fit_for_against(const MeasureOptions& options);
/// Measures both versions, starting from an empty report, and delivers their comparison.
int run_against(const Measurement& measurement, const MeasureOptions& options, Hardware& hardware,
                Report fresh, Outputs outputs);

/// Lists the cases and the memory that each needs. It replaces no file.
int dry_run(const Measurement& measurement, const MeasureOptions& options, Outputs& outputs);

}  // namespace gpubench::cli
