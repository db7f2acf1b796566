#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "array/sort/key_span.hpp"
#include "runtime/scratch.hpp"

namespace xorcube::sorting {

/// Where detail::Indexed keeps the index of an element of this width.
constexpr std::size_t index_offset(std::size_t width) { return (width + 7) / 8 * 8; }

struct KeyShape {
  std::size_t width;
  std::size_t alignment;

  /// That of detail::Indexed.
  KeyShape indexed() const {
    const std::size_t aligned = std::max(alignment, alignof(std::uint64_t));
    return {(index_offset(width) + 8 + aligned - 1) / aligned * aligned, aligned};
  }
};

/// Uninitialised room for keys, which may ask for more alignment than a Scratch has.
class KeyBuffer {
 public:
  explicit KeyBuffer(KeyShape shape) : shape_{shape} {}

  /// What was there before may be lost. Throws an Error if memory runs out.
  KeySpan reserve(std::size_t count) {
    std::size_t space = count * shape_.width + shape_.alignment;
    void* start = memory_.reserve(space);
    std::align(shape_.alignment, count * shape_.width, start, space);
    return {static_cast<std::byte*>(start), count, shape_.width};
  }

 private:
  KeyShape shape_;
  Scratch memory_;
};

}  // namespace xorcube::sorting
