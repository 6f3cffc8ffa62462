// Signals, turned into a request to stop that is heard between samples.
#pragma once

namespace gpubench::host {

enum class SecondSignal { ends_process, is_ignored };

/// From here on SIGINT, SIGTERM and SIGHUP only ask the run to stop.
void catch_signals(SecondSignal second);

/// The signal that asked, or 0.
int pending_signal();

/// Whether that was a Ctrl-C, which the terminal sends to every process in the foreground.
bool signal_was_typed();

/// Throws Interrupted if one has.
void stop_if_signalled();

}  // namespace gpubench::host
