#include "user/guarded_array.hpp"

#include "core/formatted.hpp"

namespace gpubench::user {

GuardedArray::GuardedArray(NumberType type, u64 length, std::optional<u64> key, u64 guard_key)
    : type_(type),
      length_(length),
      pattern_(key),
      guard_key_(guard_key),
      memory_(gpu::allocate(Memory::device, length * type.bytes() + 2 * guard_bytes)) {
  restore();
  restore_guards();
}

void GuardedArray::restore_guards() const {
  fill(guard_before(), guard_key_);
  fill(guard_after(), ~guard_key_);
}

std::optional<std::string> GuardedArray::overrun() const {
  if (const u64 at = survey_against_pattern(guard_after(), ~guard_key_).first_difference; at != Survey::none) {
    return formatted("past the end, at element {} of {}", length_ + at / type_.lanes, length_);
  }
  if (const u64 at = survey_against_pattern(guard_before(), guard_key_).first_difference; at != Survey::none) {
    return formatted("before the start, at element -{}", divide_up(guard_before().count - at, type_.lanes));
  }
  return std::nullopt;
}

std::string GuardedArray::name_of_scalar(u64 index) const {
  if (type_.lanes == 1) return formatted("element {}", index);
  return formatted("element {}.{}", index / type_.lanes, std::string_view("xyzw").at(index % type_.lanes));
}

Scalars GuardedArray::stretch(u64 offset, u64 bytes) const {
  return {static_cast<char*>(memory_.get()) + offset, type_.scalar, bytes / bytes_of(type_.scalar)};
}

}  // namespace gpubench::user
