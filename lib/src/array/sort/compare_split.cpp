#include "array/sort/compare_split.hpp"

#include <algorithm>
#include <cstring>

#include "array/sort/exchange.hpp"
#include "array/sort/merge.hpp"
#include "model/sort_cost.hpp"

namespace xorcube::sorting {
namespace {

/// Small enough to stay in a cache, and large enough to hide a network's latency.
constexpr std::size_t chunk_bytes = 512 << 10;

std::size_t chunk_count(std::size_t width) { return std::max<std::size_t>(chunk_bytes / width, 1); }

/// count_crossing for runs on two ranks. In each round they trade evenly spaced probes, and both
/// narrow the answer to one gap. The probes include the ends, so disjoint runs take one round.
std::size_t agree_on_crossing(const Block& block, int partner, Keep keep) {
  const KeySpan keys = block.keys;
  std::size_t least = 0;
  std::size_t most = std::min(keys.count, block.layout.count(partner));
  while (least < most) {
    const std::size_t probes = std::min(most - least, sort_tuning::probes(keys.width));
    const auto depth = [least, most, probes](std::size_t probe) {
      return least + probe * (most - least - 1) / std::max<std::size_t>(probes - 1, 1);
    };
    const KeySpan mine = block.scratch.first(probes);
    const KeySpan theirs = block.scratch.last(probes);
    for (std::size_t i = 0; i < probes; ++i) {
      if (keep == Keep::smaller) {
        std::memcpy(mine.at(probes - 1 - i), keys.at(keys.count - 1 - depth(i)), keys.width);
      } else {
        std::memcpy(mine.at(i), keys.at(depth(i)), keys.width);
      }
    }
    trade(block.cube, partner, mine, theirs);

    const std::size_t crossed = keep == Keep::smaller ? count_crossing(block.order, mine, theirs)
                                                      : count_crossing(block.order, theirs, mine);
    if (crossed > 0) least = depth(crossed - 1) + 1;
    if (crossed < probes) most = depth(crossed);
  }
  return least;
}

void trade_in_place(const Block& block, int partner, KeySpan keys) {
  const std::size_t limit = std::min(block.scratch.count, chunk_count(keys.width));
  while (keys.count > 0) {
    const KeySpan incoming = block.scratch.first(std::min(keys.count, limit));
    trade(block.cube, partner, keys.first(incoming.count), incoming);
    incoming.copy_to(keys);
    keys = keys.drop(incoming.count);
  }
}

}  // namespace

std::size_t scratch_count(std::size_t count, std::size_t width) {
  // Halving random runs gives sixteenths, and a fifteenth holds them with room for chance.
  return std::max(
      {count / 15, std::min(count, chunk_count(width)), 2 * sort_tuning::probes(width)});
}

void compare_split(const Block& block, int partner, Keep keep) {
  const KeySpan keys = block.keys;
  const std::size_t moving = agree_on_crossing(block, partner, keep);
  if (moving == 0) return;

  const std::size_t staying = keys.count - moving;
  const KeySpan outgoing = keep == Keep::smaller ? keys.last(moving) : keys.first(moving);
  if (moving <= block.scratch.count) {
    const KeySpan incoming = block.scratch.first(moving);
    trade(block.cube, partner, outgoing, incoming);
    if (keep == Keep::smaller) {
      merge_into(block.order, keys, keys.first(staying), incoming);
    } else {
      merge_into(block.order, keys, incoming, keys.last(staying));
    }
  } else {
    trade_in_place(block, partner, outgoing);
    merge_in_place(block.order, keys, keep == Keep::smaller ? staying : moving, block.scratch);
  }
}

}  // namespace xorcube::sorting
