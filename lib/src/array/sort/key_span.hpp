#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>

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
  KeySpan part(std::size_t begin, std::size_t end) const { return {at(begin), end - begin, width}; }

  /// Copies the keys to the start of `room`, which they may overlap, and returns the copy.
  KeySpan copy_to(KeySpan room) const {
    if (count != 0 && room.data != data) std::memmove(room.data, data, count * width);
    return room.first(count);
  }
};

/// Calls `loop(width)`, with a constant for the common widths, so that its copies inline.
template <class Loop>
void with_width(std::size_t width, Loop loop) {
  switch (width) {
    case 4: return loop(std::integral_constant<std::size_t, 4>{});
    case 8: return loop(std::integral_constant<std::size_t, 8>{});
    case 12: return loop(std::integral_constant<std::size_t, 12>{});
    case 16: return loop(std::integral_constant<std::size_t, 16>{});
    case 24: return loop(std::integral_constant<std::size_t, 24>{});
    case 32: return loop(std::integral_constant<std::size_t, 32>{});
    default: return loop(width);
  }
}

}  // namespace xorcube::sorting
