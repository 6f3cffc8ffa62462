// Calls code that may crash or hang, and comes back if it does, so that the results so far can
// still be saved. It jumps out of a signal handler: whatever the code held stays held.
#pragma once

#include <functional>

namespace gpubench::host {

/// What with_safety_net() returns for a call that outlasted its time, or a signal's request to
/// stop.
constexpr int given_up = -1;

/// Returns 0, the signal that the call died of on any of its threads, or `given_up`. A time of 0 is
/// no limit. The call must not throw.
int with_safety_net(const std::function<void()>& call, double timeout_s = 0);

/// Ends the process with this code, even if a global destructor of the code that was called
/// crashes.
[[noreturn]] void exit_with(int code);

}  // namespace gpubench::host
