#include "cli/commands.hpp"

#include <algorithm>
#include <csignal>

#include "cli/console.hpp"
#include "cli/help.hpp"
#include "cli/manual.hpp"
#include "cli/parse.hpp"
#include "core/errors.hpp"
#include "core/formatted.hpp"
#include "host/files.hpp"
#include "report/machine_page.hpp"

namespace gpubench::cli {
namespace {

const Command& command_named(const std::string& name, const std::vector<Command>& commands) {
  const auto command = std::ranges::find(commands, lower_case(name), &Command::name);
  if (command != commands.end()) return *command;
  if (host::is_code_file(name) || host::extension_of(name) == ".json") {
    throw InputError(formatted("'{}' is a file, and the command comes first: gpubench {}", name,
                               shell_command({host::is_code_file(name) ? "run" : "show", name})));
  }
  Strings names;
  for (const Command& known : commands) names.push_back(known.name);
  Strings words = names;
  words.insert(words.end(), {"--help", "--version"});
  throw InputError(formatted("'{}' is not a command{} The first word is one of {}", name,
                             suggestion(name, words).empty() ? "." : suggestion(name, words), listed(names, "or")));
}

std::string help_on(const std::string& topic, const std::vector<Command>& commands, Environment& environment) {
  if (topic == "--man") return man_page(commands, environment.hardware.tool().version.value_or(""));
  return topic == "--markdown" ? markdown_reference(commands) : command_help(command_named(topic, commands));
}

int dispatch(Strings words, Environment& environment) {
  const std::vector<Command> commands = all_commands(environment.catalog);
  if (words.empty()) {
    print_to_standard_error(program_help(commands));
    return exit_code::bad_input;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print(words.size() > 1 ? help_on(words[1], commands, environment) : program_help(commands));
    return exit_code::fine;
  }
  if (words[0] == "--version" || words[0] == "-V") {
    print("gpubench " + tool_text(environment.hardware.tool()) + "\n");
    return exit_code::fine;
  }
  const Command& command = command_named(words[0], commands);
  words[0] = command.name;
  const Arguments arguments = parse(words, command, commands);
  if (!arguments.has("--help")) return command.run(arguments, environment);
  print(command_help(command));
  return exit_code::fine;
}

}  // namespace

std::vector<Command> all_commands(const Catalog& catalog) {
  std::vector<Command> commands;
  for (const Kernel& kernel : catalog) commands.push_back(kernel_command(kernel));
  commands.push_back(run_command());
  commands.push_back(suite_command());
  commands.push_back(compare_command());
  commands.push_back(fleet_command());
  commands.push_back(show_command());
  commands.push_back(info_command());
  commands.push_back(completions_command());
  for (Command& command : commands) {
    if (command.groups.empty()) command.groups.push_back({"Options"});
    command.groups.back().flags.push_back({"--help", "", "show this help", {"-h"}});
  }
  return commands;
}

int run(const Strings& words, Environment& environment) {
  host::occupy_standard_streams();
  // A closed pipe and a file-size limit should fail a write, not end the process between two outputs.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Freeing a JSON tree allocates, and a destructor cannot throw.
  static const std::terminate_handler usual = std::set_terminate([] {
    try {
      if (const std::exception_ptr error = std::current_exception()) std::rethrow_exception(error);
    } catch (const std::bad_alloc&) {
      report_out_of_memory();
      std::_Exit(exit_code::failure);
    } catch (...) {
      usual();
    }
    usual();
  });
  try {
    return dispatch(words, environment);
  } catch (const InputError& error) {
    print_error(error.what());
    return exit_code::bad_input;
  } catch (const Interrupted& interruption) {
    return exit_code::signal_base + interruption.signal;
  } catch (const std::bad_alloc&) {
    report_out_of_memory();
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return exit_code::failure;
}

}  // namespace gpubench::cli
