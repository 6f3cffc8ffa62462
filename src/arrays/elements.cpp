#include "arrays/elements.hpp"

#include <algorithm>

#include "arrays/typed.hpp"
#include "gpu/device.hpp"
#include "gpu/memory.hpp"
#include "host/facts.hpp"
#include "host/simd.hpp"
#include "host/threads.hpp"

namespace gpubench {

void fill(Elements elements, Pattern pattern, std::optional<u32> threads) {
  if (elements.on_device()) return fill_on_device(elements, pattern);
  host::in_parallel(elements.count, piece_length, threads.value_or(host::usable_threads()),
                    [&](host::Share share) {
                      with_type(elements, [&]<class T>(T* array) {
                        host::with_simd([=](auto /*isa*/) {
                          const Pattern local = pattern;  // which no store can change
                          for (u64 i = share.first, end = share.end; i < end; ++i)
                            array[i] = local.at<T>(i);
                        });
                      });
                    });
}

void poison(Elements elements) {
  if (elements.on_device())
    return CUDA_CHECK(cudaMemsetAsync(elements.data, poison_byte, elements.bytes(),
                                      gpu::current_device().stream));
  host::in_parallel(elements.count, 512 * KiB, host::usable_threads(), [&](host::Share share) {
    const Elements part = elements.part(share.first, share.end - share.first);
    std::memset(part.data, poison_byte, part.bytes());
  });
}

void copy(Elements to, Elements from) {
  if (to.on_device() && from.on_device())
    return gpu::copy(to.data, from.data, to.bytes(), gpu::current_device().stream);
  if (to.on_device() || from.on_device()) return gpu::copy_now(to.data, from.data, to.bytes());
  std::memcpy(to.data, from.data, to.bytes());
}

double element_at(Elements elements, u64 index) {
  Elements one = elements.part(index, 1);
  u64 fetched = 0;
  if (one.on_device()) gpu::copy_now(&fetched, std::exchange(one.data, &fetched), one.bytes());
  double value = 0;
  with_type(one, [&](const auto* element) { value = to_double(*element); });
  return value;
}

std::vector<Scan> scan_pieces(Elements elements, Expected expected) {
  std::vector<Scan> pieces(divide_up(elements.count, piece_length));
  if (elements.on_device()) {
    scan_on_device(elements, expected, pieces);
    return pieces;
  }
  host::in_parallel(elements.count, piece_length, host::usable_threads(), [&](host::Share share) {
    with_type(elements, [&](const auto* array) {
      for (u64 i = share.first; i < share.end; ++i)
        scan_element(pieces[i / piece_length], array, i, expected);
    });
  });
  return pieces;
}

Scan scan(Elements elements, Expected expected) {
  Scan whole;
  for (const Scan& piece : scan_pieces(elements, expected)) {
    whole.first_difference = std::min(whole.first_difference, piece.first_difference);
    whole.sum += piece.sum;
    whole.differences += piece.differences;
    whole.magnitude += piece.magnitude;
  }
  return whole;
}

}  // namespace gpubench
