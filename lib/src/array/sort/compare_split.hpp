// The comparator of a sorting network whose wires carry sorted blocks.
//
// The layout is packed: full blocks, then at most one shorter block, then empty ones. A network
// sorts only blocks of one size, so think of the last ones as padded with keys above all others.
// As long as no comparator sends larger keys from a short block to a lower rank, that padding
// never moves, and so need not exist.
#pragma once

#include <cstddef>
#include <cstdint>

#include "array/sort/algorithms.hpp"

namespace xorcube::sorting {

/// How many keys of scratch suit blocks of up to `count` keys.
std::size_t scratch_count(std::size_t count, std::size_t width);

enum class Keep : std::uint8_t { smaller, larger };

/// Trades keys with `partner`, which keeps the other side, so that both blocks are again sorted,
/// keep their sizes and no longer overlap. Only keys that must change sides are sent. Of keys that
/// tie, those from the smaller side stay first.
void compare_split(const Block& block, int partner, Keep keep);

}  // namespace xorcube::sorting
