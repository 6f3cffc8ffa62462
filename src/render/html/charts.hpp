// The kinds of chart on a results page. Each is empty unless the report holds what it draws.
#pragma once

#include "render/document.hpp"
#include "render/html/chart.hpp"
#include "render/html/entries.hpp"

namespace gpubench::html {

Gallery side_by_side_charts(const Source& source);
Gallery size_charts(const Source& source);
Gallery error_charts(const Source& source);
Gallery launch_charts(const Source& source);
Gallery heat_maps(const Source& source);
Gallery share_charts(const Source& source);
Gallery spread_charts(const Source& source);

/// For each job, an entry for each rival and kind of memory at one size: the largest at which two
/// have times.
std::vector<Panel> contests_of(const Source& source);

/// What each contest shows, in words.
Lines winner_lines(const Source& source);

/// Whether copies to and from the GPU are inside its time.
inline bool with_copies(const Entry& entry) { return entry.asked().timing.includes_copies(); }

}  // namespace gpubench::html
