#pragma once

#include "report/document.hpp"

namespace gpubench {

/// The table within this many terminal columns: the text of its widest left-aligned cells goes on in further rows.
Table fitted(Table table, size_t width);

}  // namespace gpubench
