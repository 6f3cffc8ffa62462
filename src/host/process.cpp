#include "host/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/errors.hpp"
#include "base/formatted.hpp"
#include "host/signals.hpp"
#include "host/threads.hpp"

namespace gpubench::host {
namespace {

Ending wait_for(pid_t child) {
  int status = 0;
  bool told = false;
  while (waitpid(child, &status, WNOHANG) == 0) {
    // The terminal sends Ctrl-C to the child too, and a second one could cut its clean-up short.
    if (pending_signal() != 0 && !told)
      told =
          (signal_was_typed() && getpgid(child) == getpgrp()) || kill(child, pending_signal()) == 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)}
                             : Ending{.code = WEXITSTATUS(status)};
}

/// As execve takes them.
std::vector<char*> pointers_to(Strings& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Ending run_to_end(const Strings& command, const Surroundings& surroundings) {
  Strings words = command;
  Strings variables = surroundings.variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (surroundings.log) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, surroundings.log->c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  }
  if (surroundings.log || surroundings.output_to_error)
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

  // gpubench ignores these for its own sake, and a child would inherit that.
  sigset_t restored;
  sigemptyset(&restored);
  for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&restored, number);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, surroundings.usual_signals ? POSIX_SPAWN_SETSIGDEF : 0);

  std::signal(SIGCHLD, SIG_DFL);  // if it was inherited as ignored, the exit code would be lost
  const Unpinned unpinned;
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0].c_str(), &actions, &attributes,
                                 pointers_to(words).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error != 0 ? Ending{.start_error = error} : wait_for(child);
}

std::optional<int> run_program(const Strings& command, const std::optional<std::string>& log) {
  const auto [error, signal, code] = run_to_end(command, {.log = log});
  if (error == ENOENT) return std::nullopt;
  if (error != 0)
    throw EnvironmentError(formatted("cannot start {}: {}", command[0], std::strerror(error)));
  return signal != 0 ? exit_code::signal_base + signal : code;
}

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

}  // namespace gpubench::host
