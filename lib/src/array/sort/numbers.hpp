// Plain numbers as signed integer keys, for the vector kernels.
#pragma once

#include <cstdint>

#include <xorcube/detail/sort_call.hpp>

namespace xorcube::sorting {

const detail::Ordering& ordering_of(detail::NumberOrder order);

/// A different number above 0 for each order.
inline std::uint64_t variant_of(detail::NumberOrder order) {
  return 2 * (static_cast<std::uint64_t>(order.number) + 1) +
         static_cast<std::uint64_t>(order.direction);
}

}  // namespace xorcube::sorting
