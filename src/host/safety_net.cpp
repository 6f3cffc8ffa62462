#include "host/safety_net.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/integers.hpp"
#include "host/signals.hpp"

namespace gpubench::host {
namespace {

constexpr int jump_signal = SIGUSR2;  // from another thread to the caller's

sigjmp_buf way_back;
pthread_t caller;
std::atomic<u64> crossings;  // odd during a call
std::atomic<double> patience_s;
std::atomic<int> cause;

void on_fatal_signal(int number) {
  if (crossings % 2 == 0) {
    if (number == jump_signal) return;  // the call came back by itself after all
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
  if (number != jump_signal) cause = number;
  if (pthread_equal(pthread_self(), caller) != 0) siglongjmp(way_back, 1);
  pthread_kill(caller, jump_signal);
  while (true) pause();
}

/// A thread that looks in now and then costs the timed calls nothing, where a timer would cost each
/// two system calls.
void watch() {
  constexpr double interval_s = 0.1;
  double inside_s = 0;
  for (u64 seen = 0;; std::this_thread::sleep_for(std::chrono::duration<double>(interval_s))) {
    const u64 now = crossings;
    inside_s = now == seen && now % 2 == 1 ? inside_s + interval_s : 0;
    seen = now;
    if ((patience_s > 0 && inside_s > patience_s) || (pending_signal() != 0 && inside_s > 0.4)) {
      cause = given_up;
      pthread_kill(caller, jump_signal);
    }
  }
}

bool rig() {
  caller = pthread_self();
  static std::array<char, 256 * KiB> spare_stack;  // for when it is the stack that has overflowed
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  // So the jump need not restore the signal mask.
  action.sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, jump_signal})
    sigaction(number, &action, nullptr);
  std::thread(watch).detach();
  return true;
}

}  // namespace

int with_safety_net(const std::function<void()>& call, double timeout_s) {
  [[maybe_unused]] static const bool rigged = rig();
  patience_s.store(timeout_s, std::memory_order_relaxed);
  if (sigsetjmp(way_back, 0) != 0) {
    ++crossings;
    return cause;
  }
  ++crossings;
  call();
  ++crossings;
  return 0;
}

void exit_with(int code) {
  if (crossings == 0) std::exit(code);
  with_safety_net([code] { std::exit(code); });
  std::_Exit(code);
}

}  // namespace gpubench::host
