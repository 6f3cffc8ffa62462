#include "cli/help.hpp"

#include "core/formatted.hpp"
#include "report/printable.hpp"

namespace gpubench::cli {
namespace {

constexpr size_t help_width = 80;

/// A term and, in a column that starts at `indent`, its wrapped explanation.
std::string entry(const std::string& term, const std::string& text, size_t indent) {
  std::string out;
  std::string line = "  " + term;
  for (const std::string& word : split(text, ' ')) {
    const size_t used = display_width(line);
    const bool overlong_term = out.empty() && line == "  " + term && used + 2 > indent;
    if (overlong_term || used + 1 + display_width(word) > help_width) out += std::exchange(line, "") + "\n";
    line.append(display_width(line) < indent ? indent - display_width(line) : 1, ' ').append(word);
  }
  return out + line + "\n";
}

std::string examples_text(const std::vector<Example>& examples) {
  std::string out = "\nExamples:\n";
  for (const Example& example : examples)
    out += formatted("  gpubench {}\n      {}\n", example.command, example.purpose);
  return out;
}

}  // namespace

std::string program_help(const std::vector<Command>& commands) {
  std::string out = formatted("gpubench: {}\n\nUsage: gpubench COMMAND [FLAGS]\n\nCommands:\n", program_summary);
  for (const Command& command : commands) out += entry(command.name, command.summary, 15);
  out += examples_text({{"sum", "every variant of one kernel, checked and timed"},
                        {"sum --size 2^10:2^28:x4", "from what size does the GPU win?"},
                        {"run saxpy.cu --block 32:1024:32", "the best block size for your own kernel"},
                        {"suite --json new.json && gpubench compare old.json new.json", "what changed?"}});
  out += "\nExit codes:\n";
  for (const auto& [code, meaning] : exit_codes()) out += entry(code, meaning, 10);
  return out + "\n'gpubench COMMAND --help' lists a command's flags; --version names this build.\n";
}

std::string command_help(const Command& command) {
  std::string out = formatted("gpubench {}: {}\n\nUsage: {}\n", command.name, command.summary, usage_text(command));
  for (const FlagGroup& group : command.groups) {
    out += "\n" + group.title + ":\n";
    for (const Flag& flag : group.flags) {
      if (!flag.help.empty()) out += entry(flag_text(flag), flag.help, 26);
    }
  }
  return out + examples_text(command.examples);
}

std::string usage_text(const Command& command) {
  return formatted("gpubench {} {}{}[FLAGS]", command.name, command.operands, command.operands.empty() ? "" : " ");
}

std::string flag_text(const Flag& flag) {
  return join(flag.spellings(), ", ") + (flag.value.empty() ? "" : " " + flag.value);
}

std::vector<std::pair<std::string, std::string>> exit_codes() {
  return {{"0", "fine"},
          {"1", "a wrong answer, a regression under --fail-slower, or a bad machine in fleet"},
          {"2", "bad arguments or a bad input file; nothing was measured"},
          {"3", "the GPU, the environment or an output failed, or no case could run"},
          {"128+n", "signal n, after saving what was finished"}};
}

}  // namespace gpubench::cli
