// The command line as data. Parsing, --help, the man page and the completions all read it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/hardware.hpp"
#include "core/user_source.hpp"

namespace gpubench::cli {

/// What main() hands to the commands.
struct Environment {
  Catalog catalog;
  Hardware& hardware;
  LoadUserSource load_user_source;
};

/// One command's words, sorted by flag but not yet interpreted.
struct Arguments {
  Strings words;  ///< as typed, from the command's name on
  Strings operands;
  std::map<std::string, Strings> flags;  ///< by long name: the value of each use

  [[nodiscard]] const std::string& command() const { return words.front(); }
  [[nodiscard]] bool has(const std::string& flag) const { return flags.contains(flag); }
  [[nodiscard]] Strings all(const std::string& flag) const { return has(flag) ? flags.at(flag) : Strings{}; }

  /// Of a flag that takes one value, the last use counts.
  [[nodiscard]] std::optional<std::string> last(const std::string& flag) const {
    return has(flag) ? std::optional(flags.at(flag).back()) : std::nullopt;
  }

  /// Of a flag that takes a list, the uses add up.
  [[nodiscard]] std::optional<std::string> list(const std::string& flag) const {
    return has(flag) ? std::optional(join(flags.at(flag), ",")) : std::nullopt;
  }
};

struct Flag {
  std::string name;   ///< "--size"
  std::string value;  ///< "LIST", "FILE", "DIR" and so on; empty for a switch
  std::string help;   ///< empty for a flag that only gpubench itself passes
  Strings aliases;    ///< "-n"
  Strings choices;    ///< for completions

  [[nodiscard]] bool takes_path() const { return value == "FILE" || value == "DIR"; }

  [[nodiscard]] Strings spellings() const {
    Strings names = aliases;
    names.push_back(name);
    return names;
  }
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

struct Example {
  std::string command;
  std::string purpose;
};

struct Command {
  std::string name;
  std::string summary;
  std::string operands;  ///< as the usage line shows them
  size_t least_operands = 0;
  size_t most_operands = 0;
  Strings operand_choices;  ///< none means paths
  std::vector<FlagGroup> groups;
  std::vector<Example> examples;
  int (*run)(const Arguments&, Environment&) = nullptr;

  [[nodiscard]] std::vector<Flag> flags() const {
    std::vector<Flag> all;
    for (const FlagGroup& group : groups) all.insert(all.end(), group.flags.begin(), group.flags.end());
    return all;
  }

  [[nodiscard]] std::vector<Flag> public_flags() const {
    std::vector<Flag> shown = flags();
    std::erase_if(shown, [](const Flag& flag) { return flag.help.empty(); });
    return shown;
  }
};

}  // namespace gpubench::cli
