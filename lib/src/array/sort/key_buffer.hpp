#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <xorcube/detail/memory.hpp>

#include "array/sort/key_span.hpp"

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

/// Uninitialised room for keys, aligned for them and to a cache line.
class KeyBuffer {
 public:
  explicit KeyBuffer(KeyShape shape) : shape_{shape} {}

  /// What was there before may be lost. Throws an Error if memory runs out.
  KeySpan reserve(std::size_t count);

 private:
  KeyShape shape_;
  detail::Allocation<std::byte> memory_;
  std::size_t capacity_ = 0;
};

}  // namespace xorcube::sorting
