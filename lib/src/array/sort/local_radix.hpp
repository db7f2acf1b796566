// The steps of a radix sort within one rank.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <xorcube/detail/ordering.hpp>

#include "array/sort/key_span.hpp"

namespace xorcube::sorting {

/// The bits that tell apart the keys of a range that is not empty.
inline int bits_of(detail::KeyRange range) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(range.most) -
                                         static_cast<std::uint64_t>(range.least)));
}

inline detail::Digit digit_of(detail::KeyRange range, int shift, int bits) {
  return {range.least, shift, (std::uint64_t{1} << bits) - 1};
}

/// Copies `from` to `to`, grouped stably by the digit. `ends`, which has room for each value of the
/// digit, gets the end of its group.
void split_by(const detail::RadixLoops& loops, detail::Digit digit, KeySpan from, KeySpan to,
              std::span<std::size_t> ends);

}  // namespace xorcube::sorting
