// Splits a block that is too large for a cache into buckets of consecutive keys, stably and in
// place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <xorcube/detail/ordering.hpp>

#include "array/sort/key_span.hpp"

namespace xorcube::sorting {

struct BucketRoom {
  KeySpan trays;                      ///< for at least 128 elements
  std::span<std::uint8_t> bucket_of;  ///< for each value of a digit: 2^8 to 2^16
  std::size_t* origins;               ///< one for each full tray that the block makes
  std::uint8_t* owners;               ///< likewise
};

/// The elements in a full tray.
std::size_t tray_length(std::size_t width);

/// Returns the buckets. There are more keys than the trays hold, and they are not all equal.
std::vector<KeySpan> split_into_buckets(const detail::RadixLoops& loops, KeySpan keys,
                                        const BucketRoom& room);

}  // namespace xorcube::sorting
