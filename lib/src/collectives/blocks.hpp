#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "schedule/schedule.hpp"

namespace xorcube {

/// A vector cut into consecutive blocks.
struct Blocks {
  /// Where a block starts; one past the last block, where the vector ends.
  std::function<std::size_t(int block)> offset_of;

  static Blocks of_length(std::size_t count);
  static Blocks of_lengths(std::span<const std::size_t> counts);
  /// `count` elements in `parts` blocks that differ by one at most. The cuts for n parts are among
  /// those for 2n.
  static Blocks dividing(std::size_t count, int parts);

  /// Blocks first…last−1.
  Range between(int first, int last) const {
    const std::size_t offset = offset_of(first);
    return {offset, offset_of(last) - offset};
  }
  Range operator[](int block) const { return between(block, block + 1); }
};

/// Part of a vector, and where it is kept.
struct Window {
  Slice data;
  std::size_t origin = 0;  ///< the index in the vector of the first element of `data`

  Range range() const { return {origin, data.count}; }
  bool covers(Range part) const { return part.offset >= origin && part.end() <= range().end(); }
  Slice operator[](Range part) const { return data.part({part.offset - origin, part.count}); }
};

}  // namespace xorcube
