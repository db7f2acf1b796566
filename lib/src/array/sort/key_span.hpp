#pragma once

#include <cstddef>
#include <cstring>
#include <span>

namespace xorcube::sorting {

/// Consecutive keys whose width is known only at run time.
struct KeySpan {
  std::byte* data = nullptr;
  std::size_t count = 0;
  std::size_t width = 0;

  std::byte* at(std::size_t index) const { return data + index * width; }
  std::span<std::byte> bytes() const { return {data, count * width}; }

  KeySpan first(std::size_t n) const { return {data, n, width}; }
  KeySpan last(std::size_t n) const { return {at(count - n), n, width}; }
  KeySpan drop(std::size_t n) const { return last(count - n); }

  /// Copies the keys to the start of `room`, which they may overlap, and returns the copy.
  KeySpan copy_to(KeySpan room) const {
    if (room.data != data) std::memmove(room.data, data, count * width);
    return room.first(count);
  }
};

}  // namespace xorcube::sorting
