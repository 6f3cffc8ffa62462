// The families of charts on a results page. Each is empty unless the report holds what it draws.
#pragma once

#include "report/document.hpp"
#include "report/html/chart.hpp"
#include "report/html/entries.hpp"

namespace gpubench::html {

Gallery ladder_charts(const Source& source);
Gallery size_charts(const Source& source);
Gallery pi_error_charts(const Source& source);
Gallery launch_charts(const Source& source);
Gallery heat_maps(const Source& source);
Gallery spread_charts(const Source& source);

/// For each job, an entry for each rival and kind of memory at one size: the largest at which two have times.
std::vector<Panel> ladders_of(const Source& source);

/// What each ladder shows, in words.
Lines headlines(const Source& source);

/// Whether copies to and from the GPU are inside its time.
inline bool with_copies(const Entry& entry) { return entry.asked().memory.value_or(Memory::device) != Memory::device; }

}  // namespace gpubench::html
