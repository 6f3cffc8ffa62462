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

int wait_for(pid_t child) {
  int status = 0;
  bool told = false;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (pending_signal() != 0 && !told) told = kill(child, pending_signal()) == 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return WIFSIGNALED(status) ? exit_code::signal_base + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

std::optional<int> run_program(const Strings& command, const std::optional<std::string>& log) {
  Strings words = command;
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (log) {
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log->c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  }
  std::signal(SIGCHLD, SIG_DFL);  // if it was inherited as ignored, the exit code would be lost
  const Unpinned unpinned;
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return std::nullopt;
  if (error != 0)
    throw EnvironmentError(formatted("cannot start {}: {}", command[0], std::strerror(error)));
  return wait_for(child);
}

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

}  // namespace gpubench::host
