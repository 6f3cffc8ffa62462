#include "host/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "core/errors.hpp"

namespace gpubench::host {
namespace {

std::atomic<int> pending;
std::atomic<bool> second_ends_process;

void on_signal(int number) {
  if (pending.exchange(number) != 0 && second_ends_process) _exit(exit_code::signal_base + number);
}

}  // namespace

void catch_signals(SecondSignal second) {
  second_ends_process = second == SecondSignal::ends_process;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const bool was_ignored = std::signal(number, on_signal) == SIG_IGN;
    if (was_ignored && number == SIGHUP) std::signal(number, SIG_IGN);  // nohup
  }
}

int pending_signal() { return pending; }

void stop_if_signalled() {
  if (const int number = pending) throw Interrupted(number);
}

}  // namespace gpubench::host
