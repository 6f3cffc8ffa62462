#include "cli/measure_flags.hpp"

#include "cli/choices.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "core/limits.hpp"
#include "core/numbers.hpp"
#include "core/units.hpp"

namespace gpubench::cli {
namespace {

Groups variant_groups(const std::vector<Variant>& variants) {
  Strings gpu;
  Strings cpu;
  Strings all;
  for (const Variant& variant : variants) {
    (variant.on_gpu ? gpu : cpu).push_back(variant.name);
    all.push_back(variant.name);
  }
  return {{"gpu", gpu}, {"cpu", cpu}, {"all", all}};
}

std::vector<u64> parse_devices(const std::string& text, Hardware& hardware) {
  if (lower_case(trimmed(text)) != "all") return parse_counts("--device", text, {0, limits::device});
  std::vector<u64> devices{0};  // with none at all, the first one's rows say why
  for (const size_t count = hardware.machine().gpus.size(); devices.size() < count;) devices.push_back(devices.size());
  return devices;
}

}  // namespace

Flag size_flag(const Kernel& kernel) {
  return {"--size", "LIST",
          formatted("{}, like 1e6, 1Mi or 2^20 (default {})", kernel.counts_steps ? "steps" : "elements",
                    size_text(kernel.default_size)),
          kernel.counts_steps ? Strings{"-n", "--steps"} : Strings{"-n"}};
}

Flag variant_flag(const Strings& names) {
  Strings choices = names;
  choices.insert(choices.end(), {"gpu", "cpu", "all"});
  return {"--variant", "LIST", listed(choices, "or") + " (the default)", {}, choices};
}

Flag device_flag() { return {"--device", "LIST", "GPU indexes, or all (default 0)", {"-d"}, {"all"}}; }

std::vector<Flag> launch_flags() {
  return {{"--block", "LIST", "threads per block, 1 to 1024"},
          {"--grid", "LIST", "blocks in the launch"},
          {"--blocks-per-sm", "LIST", "the grid as a multiple of the GPU's SMs"},
          {"--cache", "LIST", "cold (the default: L2 is emptied before each sample) or warm", {}, names_of<Cache>()}};
}

Flag seed_flag() { return {"--seed", "N", "of the input (default 1)"}; }

FlagGroup sampling_flags() {
  return {"Sampling",
          {{"--iterations", "N", "exactly N samples, instead of the two limits below", {"-i"}},
           {"--max-noise", "PCT", "sample until the median is known to this percentage (default 0.5)"},
           {"--max-time", "TIME", "the longest to sample a case for, in seconds or like 500ms (default 1)"},
           {"--warmup", "N", "untimed runs first (default: until the times are steady)"},
           {"--runs", "N", "measure in N fresh processes, and save them as one file"},
           {"--energy", "", "also joules per run and mean watts (2 s more a case)"},
           {"--profile", "", "one launch a case, with no gate and no flush, for Nsight and compute-sanitizer"},
           {"--timeout", "TIME", "give up on a launch that takes longer (default 60 s)"},
           {"--dry-run", "", "list the cases and the memory that each needs"},
           {"--run-number", "N"},
           {"--journal", "PATH"}}};
}

FlagGroup saving_flags() {
  FlagGroup group = output_flags();
  group.flags.insert(group.flags.end(),
                     {{"--resume", "", "keep the finished cases of the --json file and run the rest"},
                      {"--label", "TEXT", "this run's name in comparisons (default: the host's)"},
                      {"--verbose", "", "say which device, pointer kind and launch each case uses", {"-v"}}});
  return group;
}

Axes parse_axes(const Arguments& arguments, Hardware& hardware) {
  const auto counts = [&](const char* flag, u64 most) {
    const auto text = arguments.list(flag);
    if (!text) return std::vector<u64>{};
    std::vector<u64> values = parse_counts(flag, *text, {1, most});
    const auto notice = thousands_notice(flag, *text, most);
    if (notice && arguments.last("--run-number").value_or("1") == "1") print_notice(*notice);
    return values;
  };
  if (arguments.has("--grid") && arguments.has("--blocks-per-sm")) {
    throw InputError("--grid and --blocks-per-sm both set the grid; give one of them");
  }
  Axes axes{.sizes = counts("--size", limits::size),
            .blocks = counts("--block", limits::block),
            .grids = counts("--grid", limits::grid),
            .blocks_per_sm = counts("--blocks-per-sm", limits::blocks_per_sm),
            .threads = counts("--threads", limits::threads)};
  if (const auto text = arguments.list("--memory")) axes.memories = parse_enums<Memory>("--memory", *text);
  if (const auto text = arguments.list("--cache")) axes.caches = parse_enums<Cache>("--cache", *text);
  if (arguments.has("--repeat")) axes.params.clear();
  for (const u64 repeat : counts("--repeat", limits::repeat)) {
    axes.params.push_back(repeat == 1 ? Params{} : Params{{"repeat", std::to_string(repeat)}});
  }
  if (const auto text = arguments.list("--device")) axes.devices = parse_devices(*text, hardware);
  return axes;
}

Strings parse_variants(const Arguments& arguments, const std::vector<Variant>& variants) {
  const auto text = arguments.list("--variant");
  const Groups groups = variant_groups(variants);
  return text ? parse_choices("--variant", *text, groups.back().second, groups) : Strings{};
}

bool demands_gpu(const Arguments& arguments, const std::vector<Variant>& variants) {
  Strings gpu_words = variant_groups(variants).front().second;
  gpu_words.emplace_back("gpu");
  const Strings words = split(lower_case(arguments.list("--variant").value_or("")), ',');
  return arguments.has("--device") || std::ranges::find_first_of(words, gpu_words) != words.end();
}

Settings parse_settings(const Arguments& arguments) {
  Settings settings{.energy = arguments.has("--energy"), .profile = arguments.has("--profile")};
  if (const auto text = arguments.last("--input")) {
    settings.input = named<Input>(parse_choice("--input", *text, names_of<Input>())).value_or(Input::random);
  }
  // srand() takes no more, and every JSON reader holds it exactly.
  if (const auto text = arguments.last("--seed")) settings.seed = parse_count("--seed", *text, {0, UINT32_MAX});
  if (const auto text = arguments.last("--iterations"))
    settings.iterations = parse_count("--iterations", *text, {1, limits::iterations});
  if (const auto text = arguments.last("--warmup"))
    settings.warmup = parse_count("--warmup", *text, {0, limits::iterations});
  if (const auto text = arguments.last("--max-noise")) settings.max_noise = parse_percent("--max-noise", *text, 100);
  if (const auto text = arguments.last("--max-time")) settings.max_time_s = parse_seconds("--max-time", *text, 0);
  if (const auto text = arguments.last("--runs")) settings.runs = parse_count("--runs", *text, {1, limits::runs});
  for (const char* flag : {"--iterations", "--warmup", "--energy"}) {
    if (settings.profile && arguments.has(flag))
      throw InputError(formatted("--profile launches each case once; leave out {}", flag));
  }
  return settings;
}

}  // namespace gpubench::cli
