#include <algorithm>
#include <array>
#include <cctype>

#include "cli/commands.hpp"
#include "cli/measure_flags.hpp"
#include "cli/measurement.hpp"
#include "core/arithmetic.hpp"
#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "core/limits.hpp"
#include "core/numbers.hpp"

namespace gpubench::cli {
namespace {

constexpr size_t most_builds = 1000;

/// A range, or a number that C would reject (4Ki, 2**10, 1_000) or misread (2^10 is 8). Not C's own, like 4*K or 1e6.
bool is_in_axis_grammar(std::string_view item) {
  constexpr size_t absent = std::string_view::npos;
  if (item.find_first_of("(0123456789") != 0 || item.find('?') != absent) return false;
  const std::string_view suffix = item.substr(std::min(item.size(), item.find_first_not_of("0123456789.")));
  const bool is_foreign = evaluate(item) && (item.find_first_of("^_'") != absent || item.find("**") != absent);
  constexpr std::array multipliers{"k", "K", "M", "G", "Ki", "Mi", "Gi"};
  return (item.find(':') != absent && item[0] != '(') || is_foreign || std::ranges::count(multipliers, suffix) > 0;
}

/// "NAME=1,2,4" or "NAME=32:256:x2". Anything else stays text, as in "TYPE=float,double".
Strings definition_values(const std::string& flag, std::string_view list) {
  Strings values;
  const auto add = [&](const std::string& value) {
    if (std::ranges::count(values, value) == 0 && values.size() <= most_builds) values.push_back(value);
  };
  for (const std::string& item : split(list, ',')) {
    if (!is_in_axis_grammar(item)) {
      add(item);
      continue;
    }
    for (const u64 number : parse_counts(flag, item, {0, limits::size})) add(std::to_string(number));
  }
  return values;
}

/// Every combination of the -D values.
std::vector<Params> parse_definitions(const Arguments& arguments) {
  std::vector<Params> combinations{Params{}};
  for (const std::string& text : arguments.all("--define")) {
    const size_t equals = text.find('=');
    const std::string name(trimmed(text.substr(0, equals)));
    const auto refuse = [&](std::string_view why) { return InputError(formatted("-D '{}': {}", text, why)); };
    const bool identifier = !name.empty() && name.find_first_of("0123456789") != 0 &&
                            std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    if (!identifier) throw refuse("expected NAME or NAME=LIST");
    if (name == "args" || name == "shared" || name == "repeat")
      throw refuse("the results use that name; rename the macro");
    if (combinations[0].contains(name)) throw refuse("that name is defined twice; give its values as one list");

    std::vector<Params> product;
    const Strings values =
        equals == std::string::npos ? Strings{"1"} : definition_values("-D " + name, text.substr(equals + 1));
    if (combinations.size() * values.size() > most_builds)
      throw refuse(formatted("the limit is {} combinations of values", most_builds));
    for (const Params& earlier : combinations) {
      for (const std::string& value : values) product.emplace_back(earlier)[name] = value;
    }
    combinations = std::move(product);
  }
  return combinations;
}

UserSource parse_source(const Arguments& arguments) {
  UserSource source{.path = arguments.operands[0],
                    .kernels = arguments.list("--kernel"),
                    .reference = arguments.last("--reference"),
                    .args = arguments.last("--args"),
                    .shared = arguments.last("--shared"),
                    .definitions = parse_definitions(arguments),
                    .compiler_flags = arguments.all("--nvcc-flag")};
  for (const std::string& folder : arguments.all("--include")) source.compiler_flags.push_back("-I" + folder);
  if (const auto text = arguments.last("--tolerance")) {
    if (!source.reference) throw InputError("--tolerance needs --reference, the kernel to compare with");
    source.tolerance = parse_decimal("--tolerance", *text, 0, 1);
  }
  return source;
}

int run_file(const Arguments& arguments, Environment& environment) {
  return run_measurement(arguments, environment.hardware, [&](Settings settings) {
    const UserSource source = parse_source(arguments);
    Axes axes = parse_axes(arguments, environment.hardware);
    axes.params = source.definitions;
    const UserCatalog loaded = environment.load_user_source(source, axes);
    settings.source = source.path;
    settings.source_sha256 = loaded.sha256;
    settings.headers_sha256 = loaded.headers_sha256;
    if (!source.compiler_flags.empty()) settings.compiler_flags = shell_command(source.compiler_flags);
    settings.reference = source.reference;
    settings.tolerance = source.tolerance;
    Measurement measurement{.catalog = loaded.kernels,
                            .settings = settings,
                            .demands_gpu = arguments.has("--device"),
                            .notices = loaded.notices};
    for (const Kernel& kernel : loaded.kernels) {
      Axes own = axes;
      for (Params& params : own.params) params.insert(kernel.arguments.begin(), kernel.arguments.end());
      extend_plan(measurement.plan, kernel, own);
    }
    measurement.inputs = loaded.headers;
    return measurement;
  });
}

}  // namespace

Command run_command() {
  const FlagGroup kernel{
      "The kernel",
      {{"--kernel", "LIST", "which of the file's kernels to time (default: its only one)"},
       {"--args", "LIST",
        "what to pass, by position: in, out (zeroed) or inout, each with an optional :LENGTH (a number, n or grid) and "
        ":TYPE; n, block or grid; or a number (default: worked out from the signature)"},
       {"--shared", "BYTES", "dynamic shared memory, like 4096 or 4/thread"},
       {"--reference", "KERNEL", "check the outputs against this kernel's"},
       {"--tolerance", "X",
        "relative, for that check (default 1e-4 in f32, 1e-10 in f64, 1e-2 in 16 bits; integers must be equal)"},
       {"--include", "DIR", "a folder of headers, for nvcc", {"-I"}},
       {"--nvcc-flag", "FLAG", "passed on to nvcc; repeat it for more"},
       seed_flag()}};
  FlagGroup axes{axes_title, launch_flags()};
  axes.flags.insert(axes.flags.begin(), size_flag({}));
  axes.flags.push_back({"--define", "NAME=LIST", "a macro; the file is compiled once for each value", {"-D"}});
  axes.flags.push_back(device_flag());
  return {.name = "run",
          .summary = "benchmark your own kernel, from a .cu, .ptx or .cubin file",
          .operands = "FILE",
          .least_operands = 1,
          .most_operands = 1,
          .groups = {kernel, axes, sampling_flags(), saving_flags()},
          .examples =
              {{"run saxpy.cu --block 32:1024:32", "the best block size, with arguments guessed from the signature"},
               {"run reduce.cu --kernel fast --reference simple --args in,out:1,n --shared 4/thread -D UNROLL=1,2,4",
                "a checked sweep over a macro"}},
          .run = run_file};
}

}  // namespace gpubench::cli
