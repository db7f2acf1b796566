#pragma once

#include <ranges>
#include <span>

#include <xorcube/elements.hpp>

namespace xorcube::detail {

/// Writable if the range is.
template <class Range>
auto bytes_of(Range& range) {
  const std::span elements{std::ranges::data(range), std::ranges::size(range)};
  if constexpr (Output<Range&>) {
    return std::as_writable_bytes(elements);
  } else {
    return std::as_bytes(elements);
  }
}

}  // namespace xorcube::detail
