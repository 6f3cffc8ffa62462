#include "render/html/palette.hpp"

#include <algorithm>
#include <array>

namespace gpubench::html {

std::string rival_of(const Case& asked) {
  return describe(
      Case{{asked.implementation.variant.empty() ? asked.job.kernel : ""}, asked.implementation});
}

Style Palette::of(const Case& asked) {
  constexpr std::array variants{"tuned", "textbook", "cub", "cpu-simd", "cpu-scalar"};
  constexpr size_t colors = 7;
  constexpr size_t shapes = 6;
  auto index = static_cast<size_t>(std::ranges::find(variants, asked.implementation.variant) -
                                   variants.begin());
  if (index == variants.size())
    index = others_.try_emplace(rival_of(asked), colors + others_.size()).first->second;
  // Seven and six share no factor, so the first 42 pairs all differ.
  return {"c" + std::to_string(index % colors), static_cast<Shape>(index % shapes)};
}

}  // namespace gpubench::html
