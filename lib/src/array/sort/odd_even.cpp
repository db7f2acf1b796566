// Odd-even transposition sort: each rank compare-splits with its left and right neighbours in turn.
// Keys pass only between neighbours, so it is stable, and cheap where few are far from their place.
//
// Any p. p compare-splits, each sending at most a block.
#include "array/sort/compare_split.hpp"

namespace xorcube::sorting {

void odd_even_sort(const Block& block) {
  if (block.keys.count == 0) return;
  const int rank = block.cube.rank();
  const int last = block.layout.owner(block.layout.total() - 1);
  for (int round = 0; round <= last; ++round) {
    if ((rank + round) % 2 == 0) {
      if (rank < last) compare_split(block, rank + 1, Keep::smaller);
    } else if (rank > 0) {
      compare_split(block, rank - 1, Keep::larger);
    }
  }
}

}  // namespace xorcube::sorting
