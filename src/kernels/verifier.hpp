// The check of a built-in kernel's answer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "arrays/elements.hpp"
#include "kernels/inputs.hpp"

namespace gpubench {

/// Judges answers against the spec's reference, which runs on the CPU.
///
/// An output in host memory is compared with it bit for bit. One on the GPU is compared through
/// fingerprints of its bits, and only a piece whose fingerprint differs is fetched, to name the bad
/// element.
template <class T>
class Verifier {
 public:
  Verifier(const KernelSpec<T>& spec, const Inputs<T>& inputs, u64 size, Elements out);

  /// `total` is empty for a kernel that has none.
  [[nodiscard]] Check check(std::optional<double> total) const;

 private:
  [[nodiscard]] u64 piece_count() const { return divide_up(size_, piece_length); }
  /// The right results for one piece, in a buffer that the calling thread's next call reuses.
  [[nodiscard]] std::span<const T> reference_piece(u64 piece) const;
  /// The sum of the output and, as `first_difference`, the first piece that is wrong.
  [[nodiscard]] Scan inspect() const;
  [[nodiscard]] std::string first_bad_element(u64 piece) const;

  KernelSpec<T> spec_;
  const Inputs<T>& inputs_;
  u64 size_;
  Elements out_;               // of no length for a kernel that has no output
  std::vector<Scan> digests_;  // of the reference
  double expected_ = 0;
};

}  // namespace gpubench
