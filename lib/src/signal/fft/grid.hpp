// The memory that transforms work in.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>

#include "kernels/stream.hpp"
#include "runtime/scratch.hpp"
#include "topology/bits.hpp"

namespace xorcube::signal {

/// Consecutive rows or columns.
struct Stretch {
  std::size_t first = 0;
  std::size_t count = 0;

  /// Part `index` of those of `length` into which this is cut; short or empty at the end.
  Stretch part(std::size_t index, std::size_t length) const {
    const std::size_t before = std::min(index * length, count);
    return {first + before, std::min(length, count - before)};
  }
};

struct Extents {
  std::size_t rows = 0;
  std::size_t columns = 0;
};

/// The corner of a row-major matrix whose rows lie `pitch` elements apart.
template <class Element>
struct Grid {
  Element* data = nullptr;
  std::size_t pitch = 0;

  Grid from(std::size_t row, std::size_t column) const {
    return {data + row * pitch + column, pitch};
  }
  operator Grid<const Element>() const { return {data, pitch}; }
};

template <class Element>
inline constexpr std::size_t per_line = kernels::cache_line / sizeof(Element);

/// An odd number of cache lines, so that a column spreads over all the sets of a cache.
template <class Element>
constexpr std::size_t skewed_pitch(std::size_t columns) {
  return (ceil_div(columns, per_line<Element>) | 1) * per_line<Element>;
}

/// Uninitialised, aligned to a cache line, and on huge pages if it is large.
template <class Element>
class Buffer {
 public:
  explicit Buffer(std::size_t size = 0)
      : data_{reinterpret_cast<Element*>(memory_.reserve(size * sizeof(Element)))}, size_{size} {}

  Element* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  Scratch memory_;
  Element* data_;
  std::size_t size_;
};

}  // namespace xorcube::signal
