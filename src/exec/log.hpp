// What the recorder, inside the program, and gpubench say to each other. Each process that starts
// CUDA appends entries to a log of its own. Both ends come from one build, so entries go as they
// lie in memory.
#pragma once

#include <array>

#include "base/integers.hpp"

namespace gpubench::exec {

/// The environment variables that name the folder for the logs, and the CUPTI that gpubench found.
constexpr const char* logs_variable = "GPUBENCH_EXEC_LOGS";
constexpr const char* cupti_variable = "GPUBENCH_EXEC_CUPTI";

enum class Event : u32 {
  name,       ///< `amount` bytes of text follow, which later entries call `name`
  kernel,     ///< `amount` is its shared bytes
  transfer,   ///< a copy or a memset of `amount` bytes
  dropped,    ///< CUPTI had no room for `amount` records
  no_cupti,   ///< the library could not be loaded
  refused,    ///< CUPTI would not start, with the error that `name` stands for
  contested,  ///< something else in the process uses CUPTI
  end,        ///< the process is exiting in good order
};

struct LogEntry {
  Event event = Event::end;
  u32 device = 0;
  u64 name = 0;  ///< a hash of the text
  u64 amount = 0;
  u64 start_ns = 0;
  u64 end_ns = 0;  ///< 0 if the work had not finished
  std::array<u32, 3> grid{};
  std::array<u32, 3> block{};
  u64 registers = 0;
};

}  // namespace gpubench::exec
