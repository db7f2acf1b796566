// The ways to sort across ranks. model/sort_cost.hpp names and prices them.
#pragma once

#include <xorcube/cube.hpp>
#include <xorcube/detail/ordering.hpp>

#include "array/layout.hpp"
#include "array/sort/key_buffer.hpp"

namespace xorcube::sorting {

/// One rank's share of a sort in progress. Every algorithm leaves its result in `keys`.
struct Block {
  Cube& cube;
  const detail::Merger& order;
  const Layout& layout;
  KeyShape shape;
  KeySpan keys;
  /// For a network, of the same size on all ranks; otherwise as large as `keys`.
  KeySpan scratch;
};

// These start from sorted blocks.

void bitonic_sort(const Block& block);
void odd_even_sort(const Block& block);
void splitter_sort(const Block& block);
void hypercube_quicksort(const Block& block);
void gather_sort(const Block& block);

/// This takes them in any order.
void radix_sort(const Block& block, const detail::RadixLoops& loops);

}  // namespace xorcube::sorting
