// Numbers as sort keys: signed integers of the same width, in the order wanted.
//
// VQSort 1.0.3 alters floating-point keys, so it sees only these. They also let one merge kernel
// per width serve every type and both directions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include <xorcube/detail/operator_traits.hpp>

namespace xorcube::kernels {

/// The bijection key = (bits ^ (bits < 0 ? fold : 0) ^ flip) − shift, cut to the number's width.
struct KeyCode {
  std::uint64_t fold = 0;   // turns sign and magnitude into two's complement
  std::uint64_t flip = 0;   // centres unsigned numbers, and reverses the order
  std::uint64_t shift = 0;  // wraps the NaNs at the bottom round to the top

  bool operator==(const KeyCode&) const = default;
};

/// NaNs of either sign get the largest keys, and −0.0 and 0.0 get neighbouring ones.
template <class T>
constexpr KeyCode key_code(bool descending) {
  constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(T) - 1);
  const std::uint64_t reverse = descending ? ~std::uint64_t{0} : 0;
  if constexpr (std::is_floating_point_v<T>) {
    constexpr std::uint64_t nans = (std::uint64_t{1} << (std::numeric_limits<T>::digits - 1)) - 1;
    return {.fold = sign - 1, .flip = reverse, .shift = nans};
  } else {
    return {.flip = std::is_signed_v<T> ? reverse : reverse ^ sign};
  }
}

/// Sorts signed keys of `width` bytes in place: by VQSort, or by counting where they are narrow.
void sort_keys(void* keys, std::size_t count, std::size_t width);

}  // namespace xorcube::kernels
