// Finds exactly where each rank's block of the result begins, sends every key straight there, and
// merges what arrives. Ties are cut by rank and position, so it is stable and no block outgrows
// its size.
//
// Any p and any blocks. O(log n) allreduces of O(p) keys, up to p − 1 messages that carry each key
// once, and ⌈log2 p⌉ local merges.
#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "array/sort/algorithms.hpp"
#include "array/sort/exchange.hpp"
#include "array/sort/merge.hpp"
#include "array/sort/search.hpp"

namespace xorcube::sorting {

void splitter_sort(const Block& block) {
  const Layout& layout = block.layout;
  std::vector<std::size_t> block_ends;
  for (int rank = 0; layout.end(rank) < layout.total(); ++rank) {
    block_ends.push_back(layout.end(rank));
  }
  std::vector<std::size_t> outgoing =
      find_places({block.cube, block.order, block.shape, block.keys, layout.total()}, block_ends);
  outgoing.resize(block.cube.size(), block.keys.count);
  const bool cuts_ascend = std::ranges::is_sorted(outgoing);
  std::adjacent_difference(outgoing.begin(), outgoing.end(), outgoing.begin());

  const std::vector<std::size_t> incoming = announce(block.cube, outgoing);
  const bool fits = std::reduce(incoming.begin(), incoming.end()) == block.keys.count;
  if (!block.cube.allreduce(cuts_ascend && fits, std::logical_and{})) throw Error{contradiction};
  deliver(block.cube, block.keys, outgoing, block.scratch, incoming);
  merge_runs(block.order, block.scratch, incoming, block.keys).copy_to(block.keys);
}

}  // namespace xorcube::sorting
