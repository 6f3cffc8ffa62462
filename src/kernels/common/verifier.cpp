#include "kernels/common/verifier.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/formatted.hpp"
#include "gpu/memory.hpp"
#include "host/facts.hpp"
#include "host/simd.hpp"
#include "host/threads.hpp"

namespace gpubench {
namespace {

void for_each_piece(u64 count, const std::function<void(u64)>& visit) {
  host::in_parallel(count, 1, host::usable_threads(), [&](host::Share share) {
    for (u64 piece = share.first; piece < share.end; ++piece) visit(piece);
  });
}

template <class T>
Digest digest_of(std::span<const T> elements, u64 first, bool with_fingerprint) {
  return host::with_simd([=](auto /*isa*/) {
    double sum = 0;
    u64 print = 0;
#pragma omp simd reduction(+ : sum)
    for (u64 i = 0; i < elements.size(); ++i) sum += elements.data()[i];
    for (u64 i = 0; with_fingerprint && i < elements.size(); ++i) print += fingerprint(elements.data()[i], first + i);
    return Digest{print, sum};
  });
}

double sum_of(const std::vector<Digest>& digests) {
  long double sum = 0;
  for (const Digest& digest : digests) sum += digest.sum;
  return static_cast<double>(sum);
}

}  // namespace

template <class T>
Verifier<T>::Verifier(const Recipe<T>& recipe, const Inputs<T>& inputs, u64 size, bool output_on_device)
    : recipe_(recipe), inputs_(inputs), size_(size), output_on_device_(output_on_device) {
  if (recipe.exact_total != nullptr) {
    expected_ = recipe.value(recipe.exact_total(size), size);
    return;
  }
  digests_.resize(piece_count());
  for_each_piece(piece_count(), [&](u64 piece) {
    digests_[piece] = digest_of(reference_piece(piece), piece * digest_length, output_on_device);
  });
  expected_ = recipe.value(sum_of(digests_), size);
}

template <class T>
Check Verifier<T>::check(const T* out, std::optional<double> total) const {
  Inspection found;
  if (out != nullptr) found = output_on_device_ ? inspect_on_device(out) : inspect_on_host(out);

  const double value = recipe_.value(total.value_or(found.sum), size_);
  const double tolerance = recipe_.absolute_tolerance + recipe_.relative_tolerance * std::abs(expected_);
  Check check{.answer = {.expected = expected_, .tolerance = tolerance}};
  if (std::isfinite(value)) check.answer.value = value;

  const bool within = std::abs(value - expected_) <= tolerance;  // false for NaN
  if (found.first_bad_piece) {
    check.fault = first_bad_element(out, *found.first_bad_piece);
  } else if (!within) {
    check.fault = formatted("the answer is {}, expected {} (tolerance {:.3g})", value, expected_, tolerance);
  }
  return check;
}

template <class T>
std::span<const T> Verifier<T>::reference_piece(u64 piece) const {
  thread_local std::vector<T> a_buffer;
  thread_local std::vector<T> b_buffer;
  const u64 first = piece * digest_length;
  const u64 count = std::min(digest_length, size_ - first);
  a_buffer.resize(count);
  b_buffer.resize(count);
  const std::span<T> a = a_buffer;
  const std::span<T> b = b_buffer;
  inputs_.generate(0, first, a);
  if (recipe_.inputs > 1) inputs_.generate(1, first, b);
  std::ranges::transform(a, b, a.begin(), recipe_.reference);
  return a;
}

template <class T>
auto Verifier<T>::inspect_on_host(const T* out) const -> Inspection {
  std::vector<Digest> digests(piece_count());
  std::vector<char> differs(piece_count());
  for_each_piece(piece_count(), [&](u64 piece) {
    const std::span<const T> right = reference_piece(piece);
    const std::span<const T> found(out + piece * digest_length, right.size());
    differs[piece] = std::memcmp(found.data(), right.data(), right.size_bytes()) != 0;
    digests[piece] = digest_of(found, 0, false);
  });
  const auto bad = std::ranges::find(differs, 1);
  return {sum_of(digests), bad == differs.end() ? std::nullopt : std::optional<u64>(bad - differs.begin())};
}

template <class T>
auto Verifier<T>::inspect_on_device(const T* out) const -> Inspection {
  const std::vector<Digest> digests = digests_on_device(out, size_);
  const auto bad = std::ranges::mismatch(digests, digests_, {}, &Digest::fingerprint, &Digest::fingerprint).in1;
  return {sum_of(digests), bad == digests.end() ? std::nullopt : std::optional<u64>(bad - digests.begin())};
}

template <class T>
std::string Verifier<T>::first_bad_element(const T* out, u64 piece) const {
  const std::span<const T> right = reference_piece(piece);
  const u64 first = piece * digest_length;
  std::vector<T> found(right.size());
  if (output_on_device_) {
    gpu::copy_now(found.data(), out + first, right.size_bytes());
  } else {
    std::copy_n(out + first, found.size(), found.begin());
  }
  for (u64 i = 0; i < found.size(); ++i) {
    if (fingerprint(found[i], 0) == fingerprint(right[i], 0)) continue;
    return formatted("element {} is {}, expected {}", first + i, found[i], right[i]);
  }
  return formatted("the elements from {} on read differently each time", first);
}

template class Verifier<float>;
template class Verifier<double>;
template class Verifier<i32>;

}  // namespace gpubench
