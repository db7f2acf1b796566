// What all radix sorts share: choosing a digit, and scattering elements by it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <xorcube/detail/ordering.hpp>

#include "array/sort/key_span.hpp"
#include "kernels/stream.hpp"

namespace xorcube::sorting {

/// The elements that are scattered together.
inline constexpr std::size_t batch = 8;

/// At most `bits` from the top of the measure that suits these keys, of which there are some.
detail::Digit leading_digit(const detail::RadixLoops& loops, KeySpan keys, detail::KeyRange range,
                            int bits);

/// Calls `visit(piece, digits)` for short pieces of `keys`, in order.
template <class Visit>
void for_each_piece(const detail::RadixLoops& loops, detail::Digit digit, KeySpan keys,
                    Visit visit) {
  std::array<std::uint16_t, 256> digits;
  while (keys.count > 0) {
    const KeySpan piece = keys.first(std::min(keys.count, digits.size()));
    loops.digits(piece.data, piece.count, digit, digits.data());
    visit(piece, digits.data());
    keys = keys.drop(piece.count);
  }
}

/// A load that follows a store may have to wait for its address. So each step is done for a whole
/// batch before the next, which is twice as fast.
template <std::size_t Size, class Width>
[[gnu::always_inline]] inline void scatter_batch(const std::byte* from, std::size_t first,
                                                 Width width, std::byte* to, auto* next,
                                                 auto group_of, auto placed) {
  std::array<std::size_t, Size> places;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Size; ++i) places[i] = group_of(first + i);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Size; ++i) places[i] = next[places[i]]++;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Size; ++i) {
    std::memcpy(to + places[i] * width, from + (first + i) * width, width);
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Size; ++i) placed(places[i]);
}

/// Copies element i to the place in `to` that is `next` for `group_of(i)`, and advances that.
/// `placed(place)` follows, once the rest of its batch has been copied too. Meanwhile as many
/// elements after `read` are prefetched, since no other step of a sort is slow enough to hide that.
template <class Counter, class GroupOf, class Placed>
void scatter(KeySpan from, std::byte* to, KeySpan read, Counter* next, GroupOf group_of,
             Placed placed) {
  const auto upcoming = std::bit_cast<std::uintptr_t>(read.at(read.count));  // may not exist
  with_width(from.width, [=](auto width) {
    std::size_t i = 0;
    for (; i + batch <= from.count; i += batch) {
      if (width <= kernels::cache_line) {
        kernels::prefetch_ahead(std::bit_cast<const void*>(upcoming + i * width), batch * width);
      }
      scatter_batch<batch>(from.data, i, width, to, next, group_of, placed);
    }
    for (; i < from.count; ++i) scatter_batch<1>(from.data, i, width, to, next, group_of, placed);
  });
}

template <class Counter, class GroupOf>
void scatter(KeySpan from, std::byte* to, KeySpan read, Counter* next, GroupOf group_of) {
  scatter(from, to, read, next, group_of, [](std::size_t /*place*/) {});
}

}  // namespace xorcube::sorting
