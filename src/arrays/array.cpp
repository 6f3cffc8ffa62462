#include "arrays/array.hpp"

#include "base/formatted.hpp"

namespace gpubench {

Array::Array(NumberType type, u64 length, Memory memory, std::optional<u64> guard_key)
    : type_(type),
      length_(length),
      guard_key_(guard_key.value_or(0)),
      guard_count_(guard_key ? guard_bytes / bytes_of(type.scalar) : 0),
      whole_{nullptr, type.scalar, length * type.lanes + 2 * guard_count_, memory},
      memory_(gpu::allocate(memory, whole_.bytes())) {
  whole_.data = memory_.get();
  if (!guard_key) return;
  for (const bool after : {false, true}) fill(guard(after), guard_pattern(after));
}

void Array::start_as(Pattern pattern) {
  start_ = pattern;
  saved_.reset();
  restore();
}

void Array::start_as(const Array& values) {
  copy(elements(), values.elements());
  saved_.reset();
  saved_ = copy_in(whole_.memory).memory_;
}

void Array::restore() const {
  Elements saved = elements();
  saved.data = saved_.get();
  // By one thread. Others would still be spinning while the user's CPU code is timed, and would
  // hold its output in their caches.
  saved_ ? copy(elements(), saved) : fill(elements(), start_, 1);
}

Array Array::copy_in(Memory memory) const {
  Array other(type_, length_, memory);
  copy(other.elements(), elements());
  return other;
}

std::optional<std::string> Array::overrun() const {
  for (const bool after : {true, false}) {
    const u64 at = scan(guard(after), {guard_pattern(after)}).first_difference;
    if (at == Scan::none) continue;
    return after
               ? formatted("past the end, at element {} of {}", length_ + at / type_.lanes, length_)
               : formatted("before the start, at element -{}",
                           divide_up(guard_count_ - at, type_.lanes));
  }
  return std::nullopt;
}

std::string Array::name_of_scalar(u64 index) const {
  if (type_.lanes == 1) return formatted("element {}", index);
  if (type_.is_struct)
    return formatted("byte {} of element {}", index % type_.lanes, index / type_.lanes);
  return formatted("element {}.{}", index / type_.lanes,
                   std::string_view("xyzw").at(index % type_.lanes));
}

}  // namespace gpubench
