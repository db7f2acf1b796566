#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <span>

#include <xorcube/elements.hpp>

namespace xorcube {

/// A view of one flag for each element of a block: bools, or bytes that count as true unless 0.
class Flags : public std::span<const std::uint8_t> {
 public:
  template <Input Range>
    requires std::integral<ElementOf<Range>> && (sizeof(ElementOf<Range>) == 1)
  Flags(const Range& range)
      : span{reinterpret_cast<const std::uint8_t*>(std::ranges::data(range)),
             std::ranges::size(range)} {}
};

}  // namespace xorcube
