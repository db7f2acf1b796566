// The comparator of a sorting network whose wires carry sorted blocks.
#pragma once

#include <cstddef>
#include <cstdint>

#include <xorcube/cube.hpp>
#include <xorcube/detail/ordering.hpp>

#include "array/layout.hpp"
#include "array/sort/key_span.hpp"

namespace xorcube::sorting {

/// One rank's share of a sort in progress.
///
/// The layout is packed: full blocks, then at most one shorter block, then empty ones. A network
/// sorts only blocks of one size, so think of the last ones as padded with keys above all others.
/// As long as no comparator sends larger keys from a short block to a lower rank, that padding
/// never moves, and so need not exist.
struct Block {
  Cube& cube;
  const detail::Ordering& ordering;
  const Layout& layout;
  KeySpan keys;
  KeySpan scratch;  // of the same size on all ranks
};

/// How many keys of scratch suit blocks of up to `count` keys.
std::size_t scratch_count(std::size_t count, std::size_t width);

enum class Keep : std::uint8_t { smaller, larger };

/// Trades keys with `partner`, which keeps the other side, so that both blocks are again sorted,
/// keep their sizes and no longer overlap. Only keys that must change sides are sent.
void compare_split(const Block& block, int partner, Keep keep);

}  // namespace xorcube::sorting
