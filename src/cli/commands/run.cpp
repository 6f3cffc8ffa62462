#include <algorithm>
#include <array>
#include <cctype>

#include "base/arithmetic.hpp"
#include "base/errors.hpp"
#include "base/formatted.hpp"
#include "base/limits.hpp"
#include "base/numbers.hpp"
#include "cli/measurement.hpp"
#include "cli/program.hpp"
#include "user/source.hpp"

namespace gpubench::cli {
namespace {

constexpr size_t most_builds = 1000;

/// A range, or a number that C would reject (4Ki, 2**10, 1_000) or misread (2^10 is 8). Not C's
/// own, like 4*K or 1e6.
bool is_in_axis_grammar(std::string_view item) {
  constexpr size_t absent = std::string_view::npos;
  if (item.find_first_of("(0123456789") != 0 || item.find('?') != absent) return false;
  const std::string_view suffix =
      item.substr(std::min(item.size(), item.find_first_not_of("0123456789.")));
  const bool is_foreign =
      evaluate(item) && (item.find_first_of("^_'") != absent || item.find("**") != absent);
  constexpr std::array multipliers{"k", "K", "M", "G", "Ki", "Mi", "Gi"};
  return (item.find(':') != absent && item[0] != '(') || is_foreign ||
         std::ranges::count(multipliers, suffix) > 0;
}

/// "NAME=1,2,4" or "NAME=32:256:x2". Anything else stays text, as in "TYPE=float,double".
Strings definition_values(const std::string& flag, std::string_view list) {
  Strings values;
  const auto add = [&](const std::string& value) {
    if (std::ranges::count(values, value) == 0 && values.size() <= most_builds)
      values.push_back(value);
  };
  for (const std::string& item : split(list, ',')) {
    if (!is_in_axis_grammar(item)) {
      add(item);
      continue;
    }
    for (const u64 number : parse_counts(flag, item, {0, limits::size}))
      add(std::to_string(number));
  }
  return values;
}

/// Multiplies the combinations of macros by one -D.
void add_definition(std::vector<Params>& combinations, const std::string& text) {
  const size_t equals = text.find('=');
  const std::string name(trimmed(text.substr(0, equals)));
  const auto refuse = [&](std::string_view why) {
    return InputError(formatted("-D '{}': {}", text, why));
  };
  const bool identifier =
      !name.empty() && name.find_first_of("0123456789") != 0 &&
      std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  if (!identifier) throw refuse("expected NAME or NAME=LIST");
  if (name == "args" || name == "shared" || name == "repeat")
    throw refuse("the results use that name; rename the macro");
  if (combinations[0].contains(name))
    throw refuse("that name is defined twice; give its values as one list");

  std::vector<Params> product;
  const Strings values = equals == std::string::npos
                             ? Strings{"1"}
                             : definition_values("-D " + name, text.substr(equals + 1));
  if (combinations.size() * values.size() > most_builds)
    throw refuse(formatted("the limit is {} combinations of values", most_builds));
  for (const Params& earlier : combinations) {
    for (const std::string& value : values) product.emplace_back(earlier)[name] = value;
  }
  combinations = std::move(product);
}

struct RunOptions : MeasureOptions {
  UserSource source;
};

Measurement plan_run(RunOptions& options) {
  const UserSource& source = options.source;
  if (source.tolerance && !source.reference)
    throw InputError("--tolerance needs --reference, the kernel to compare with");
  options.axes.macros = source.definitions;
  const UserCatalog loaded = user::load(source, options.axes);
  Settings& settings = options.settings;
  settings.source = source.path;
  settings.source_sha256 = loaded.sha256;
  settings.headers_sha256 = loaded.headers_sha256;
  if (!source.compiler_flags.empty())
    settings.compiler_flags = shell_command(source.compiler_flags);
  settings.reference = source.reference;
  settings.tolerance = source.tolerance;
  std::ranges::copy(loaded.notices, std::back_inserter(options.notices));
  Measurement measurement{.catalog = loaded.kernels, .inputs = loaded.headers};
  for (const Benchmark& benchmark : loaded.kernels)
    extend_plan(measurement.plan, benchmark, options.axes);
  return measurement;
}

}  // namespace

void define_run(Command& command, Hardware& hardware) {
  auto& options = command.make_options<RunOptions>();
  UserSource& source = options.source;
  command.takes = {"FILE", 1, 1};
  command.section("The kernel");
  command.option("--kernel", "LIST", "which of the file's kernels to time (default: its only one)",
                 source.kernels);
  command.option("--args", "ITEMS",
                 "what to pass, by position: in, out (zeroed) or inout, each with an optional "
                 ":LENGTH (a number, n or grid) and :TYPE; n, block or grid; or a number (default: "
                 "worked out from the signature)",
                 source.args);
  command.option("--shared", "BYTES", "dynamic shared memory, like 4096 or 4/thread",
                 source.shared);
  command.option("--reference", "KERNEL", "check the outputs against this kernel's",
                 source.reference);
  command.option(
      "--tolerance", "X",
      "relative, for that check (default 1e-4 in f32, 1e-10 in f64, 1e-2 in 16 bits; integers must "
      "be equal)",
      [&](auto& flag, auto& text) { source.tolerance = parse_decimal(flag, text, 0, 1); });
  command.repeatable("--nvcc-flag", "FLAG", "passed on to nvcc; repeat it for more",
                     [&](auto& /*flag*/, auto& text) { source.compiler_flags.push_back(text); });
  command.repeatable(
      "-I,--include", "DIR", "a folder of headers, for nvcc",
      [&](auto& /*flag*/, auto& text) { source.compiler_flags.push_back("-I" + text); });
  add_seed_flag(command, options);
  command.section(axes_title);
  add_size_flag(command, options, {});
  add_launch_flags(command, options);
  command.repeatable("-D,--define", "NAME=LIST",
                     "a macro; the file is compiled once for each value",
                     [&](auto& /*flag*/, auto& text) { add_definition(source.definitions, text); });
  add_device_flag(command, options);
  add_measuring_flags(command, options);
  command.examples = {{"run saxpy.cu --block 32:1024:32",
                       "the best block size, with arguments guessed from the signature"},
                      {"run reduce.cu --kernel fast --reference simple --args in,out:1,n --shared "
                       "4/thread -D UNROLL=1,2,4",
                       "a checked sweep over a macro"}};
  command.run = [&] {
    source.path = command.operands[0];
    return run_measurement(command, options, hardware, [&] { return plan_run(options); });
  };
}

}  // namespace gpubench::cli
