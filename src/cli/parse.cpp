#include "cli/parse.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/help.hpp"
#include "core/errors.hpp"
#include "core/formatted.hpp"

namespace gpubench::cli {
namespace {

Strings spellings_of(const Command& command) {
  Strings names;
  for (const Flag& flag : command.public_flags()) std::ranges::move(flag.spellings(), std::back_inserter(names));
  return names;
}

bool looks_like_flag(const std::string& word) { return word.size() > 1 && word[0] == '-'; }

std::string flag_name(const std::string& word) { return word.substr(0, word.find('=')); }

/// CLI11 gives a flag the next word whatever it is, so `--json --size 5` would write to "--size".
void require_own_value(const Flag& flag, const std::string& value, const Command& command) {
  const bool is_ours = std::ranges::count(spellings_of(command), flag_name(value)) > 0;
  if (flag.value != "FLAG" && looks_like_flag(value) && (flag.takes_path() || is_ours)) {
    throw InputError(formatted("{} needs a value ({}), but is followed by the flag {}", flag.name, flag.value, value));
  }
}

[[noreturn]] void refuse_flag(const std::string& name, const Command& command, const std::vector<Command>& others) {
  Strings takers;
  for (const Command& other : others) {
    if (std::ranges::count(spellings_of(other), name) > 0) takers.push_back(other.name);
  }
  if (!takers.empty())
    throw InputError(formatted("{} is a flag of {}, not of {}", name, listed(takers, "and"), command.name));
  const std::string nearest = suggestion(name, spellings_of(command));
  throw InputError(formatted("{} has no flag '{}'{}", command.name, name,
                             nearest.empty() ? formatted("; see gpubench {} --help", command.name) : nearest));
}

void require_operand_count(const Strings& operands, const Command& command) {
  const std::string usage = "usage: " + usage_text(command);
  if (operands.size() < command.least_operands)
    throw InputError(formatted("{} needs {}; {}", command.name, command.operands, usage));
  if (operands.size() > command.most_operands) {
    throw InputError(
        formatted("unexpected '{}' (a list is one word, like 128,256); {}", operands[command.most_operands], usage));
  }
}

}  // namespace

Arguments parse(const Strings& words, const Command& command, const std::vector<Command>& others) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  const std::vector<Flag> flags = command.flags();
  for (const Flag& flag : flags) {
    const std::string names = join(flag.spellings(), ",");
    flag.value.empty() ? app.add_flag(names)->disable_flag_override() : app.add_option(names)->expected(1)->take_all();
  }

  const auto end_of_flags = std::ranges::find(words, "--");
  try {
    Strings reversed;
    for (auto word = end_of_flags; --word != words.begin();) {
      // CLI11 would take the next word for the value of `--json=`.
      const bool empty_value = word->starts_with("--") && word->find('=') + 1 == word->size();
      if (empty_value) reversed.emplace_back();
      reversed.push_back(empty_value ? flag_name(*word) : *word);
    }
    app.parse(reversed);
  } catch (const CLI::ParseError& error) {
    for (const Flag& flag : flags) {
      if (!flag.value.empty() && std::ranges::count(flag.spellings(), end_of_flags[-1]) > 0)
        throw InputError(
            formatted("{} needs a value ({}): {}{}", flag.name, flag.value, flag.help,
                      flag.value == "FILE" && flag.help.starts_with("write") ? ". Give - for standard output" : ""));
    }
    throw InputError(formatted("{}; see gpubench {} --help", error.what(), command.name));
  }

  Arguments arguments{.words = words, .operands = app.remaining()};
  for (const Flag& flag : flags) {
    for (const std::string& value : app.get_option(flag.name)->results()) {
      if (!flag.value.empty()) require_own_value(flag, value, command);
      arguments.flags[flag.name].push_back(value);
    }
  }
  const auto unknown = std::ranges::find_if(arguments.operands, looks_like_flag);
  if (unknown != arguments.operands.end()) refuse_flag(flag_name(*unknown), command, others);
  if (end_of_flags != words.end()) arguments.operands.insert(arguments.operands.end(), end_of_flags + 1, words.end());
  if (!arguments.has("--help")) require_operand_count(arguments.operands, command);
  return arguments;
}

}  // namespace gpubench::cli
