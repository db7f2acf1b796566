// Element-by-element vector kernels for the built-in operators.
#pragma once

#include <array>

#include <xorcube/detail/combiner.hpp>

namespace xorcube::kernels {

/// Indexed by Builtin, then Number. Bitwise operators have no entry for floating point.
using CombineTable =
    std::array<std::array<detail::CombineLoop, detail::number_count>, detail::builtin_count>;

/// The table for the best instruction set that Highway allows at this moment.
CombineTable resolve_combine_table();

/// The same, resolved once.
inline const CombineTable& combine_table() {
  static const CombineTable table = resolve_combine_table();
  return table;
}

}  // namespace xorcube::kernels
