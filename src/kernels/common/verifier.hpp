#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/common/device_arrays.hpp"
#include "kernels/common/inputs.hpp"

namespace gpubench {

/// Judges answers against the recipe's reference, which runs on the CPU.
///
/// An output in host memory is compared with it bit for bit. One on the GPU is compared through
/// digests of its bits, and only a piece whose digest differs is fetched, to name the bad element.
template <class T>
class Verifier {
 public:
  Verifier(const Recipe<T>& recipe, const Inputs<T>& inputs, u64 size, bool output_on_device);

  /// `out` is null, and `total` empty, for a kernel that has none.
  [[nodiscard]] Check check(const T* out, std::optional<double> total) const;

 private:
  struct Inspection {
    double sum = 0;
    std::optional<u64> first_bad_piece;
  };

  [[nodiscard]] u64 piece_count() const { return divide_up(size_, digest_length); }
  /// The right results for one piece, in a buffer that the calling thread's next call reuses.
  [[nodiscard]] std::span<const T> reference_piece(u64 piece) const;
  [[nodiscard]] Inspection inspect_on_host(const T* out) const;
  [[nodiscard]] Inspection inspect_on_device(const T* out) const;
  [[nodiscard]] std::string first_bad_element(const T* out, u64 piece) const;

  Recipe<T> recipe_;
  const Inputs<T>& inputs_;
  u64 size_;
  bool output_on_device_;
  std::vector<Digest> digests_;  // of the reference
  double expected_ = 0;
};

}  // namespace gpubench
