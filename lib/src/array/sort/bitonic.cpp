// Batcher's bitonic sort as a normal algorithm: every step uses one dimension of the cube.
//
// Stage s sorts the subcubes of s dimensions, siblings in opposite directions, by a compare-split
// in each dimension from s − 1 down. Directions are chosen so that a subcube with the last block in
// it always ascends. Ranks beyond that block, real or not, then never have a key to trade, which is
// why any p works.
//
// For d = ⌈log2 p⌉ it takes d(d + 1)/2 compare-splits, each sending at most a block.
#include <bit>

#include "array/sort/compare_split.hpp"

namespace xorcube::sorting {

void bitonic_sort(const Block& block) {
  if (block.keys.count == 0) return;
  const int rank = block.cube.rank();
  const int last = block.layout.owner(block.layout.total() - 1);
  const auto stages = static_cast<int>(std::bit_width(static_cast<unsigned>(last)));

  for (int stage = 1; stage <= stages; ++stage) {
    const bool ascending = (((rank ^ last) >> stage) & 1) == 0;
    for (int dimension = stage - 1; dimension >= 0; --dimension) {
      const int partner = rank ^ (1 << dimension);
      if (partner > last) continue;
      compare_split(block, partner, (rank < partner) == ascending ? Keep::smaller : Keep::larger);
    }
  }
}

}  // namespace xorcube::sorting
