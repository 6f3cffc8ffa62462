#include "report/printable.hpp"

#include <algorithm>

#include "report/json_text.hpp"

namespace gpubench {

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string safe;
  for (size_t i = 0; i < valid.size(); ++i) {
    const auto byte = static_cast<unsigned char>(valid[i]);
    const bool c1_control = byte == 0xc2 && static_cast<unsigned char>(valid[i + 1]) < 0xa0;
    if (byte == '\n' || byte == '\r' || byte == '\t') {
      safe += ' ';
    } else if (byte < 0x20 || byte == 0x7f || c1_control) {
      safe += "\uFFFD";
      i += c1_control ? 1 : 0;
    } else {
      safe += valid[i];
    }
  }
  return safe;
}

size_t display_width(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; }));
}

}  // namespace gpubench
