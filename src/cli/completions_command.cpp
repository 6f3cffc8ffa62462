#include "cli/choices.hpp"
#include "cli/commands.hpp"
#include "cli/completions.hpp"
#include "cli/console.hpp"

namespace gpubench::cli {
namespace {

int print_completions(const Arguments& arguments, Environment& environment) {
  const std::string shell = parse_choice("completions", arguments.operands[0], completions_command().operand_choices);
  const auto script = shell == "bash" ? bash_completions : shell == "zsh" ? zsh_completions : fish_completions;
  print(script(all_commands(environment.catalog)));
  return exit_code::fine;
}

}  // namespace

Command completions_command() {
  return {.name = "completions",
          .summary = "print a completion script for bash, zsh or fish",
          .operands = "SHELL",
          .least_operands = 1,
          .most_operands = 1,
          .operand_choices = {"bash", "zsh", "fish"},
          .examples = {{"completions bash > gpubench.bash",
                        "to source from ~/.bashrc; an installed gpubench needs no such step"}},
          .run = print_completions};
}

}  // namespace gpubench::cli
