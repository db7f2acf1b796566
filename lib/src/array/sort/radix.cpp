// Radix sort by scan and split, from the lowest digit up. A scan of each digit's tally across the
// ranks says where every key goes in a stable split of the whole array. Keys are grouped by digit
// for sending, which groups them by destination too, and again on arrival.
//
// Any p and any blocks. Each key moves once for every 11 bits in which the keys differ.
#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "array/sort/algorithms.hpp"
#include "array/sort/exchange.hpp"
#include "array/sort/local_radix.hpp"
#include "model/sort_cost.hpp"

namespace xorcube::sorting {
namespace {

using detail::KeyRange;

/// How many keys go to each rank, given how many this rank has of each digit.
std::vector<std::size_t> destinations(Cube& cube, const Layout& layout, Counts own) {
  std::vector<std::size_t> on_lower_ranks(own.size());
  std::vector<std::size_t> on_all(own.size());
  cube.exscan(own, on_lower_ranks, std::size_t{0}, std::plus{});
  cube.allreduce(own, on_all, std::plus{});

  std::vector<std::size_t> outgoing(cube.size());
  std::size_t of_lower_digits = 0;
  for (std::size_t digit = 0; digit < own.size(); of_lower_digits += on_all[digit++]) {
    const std::size_t first = of_lower_digits + on_lower_ranks[digit];
    for (const Message& part : layout.holders(first, first + own[digit])) {
      outgoing[part.peer] += part.count;
    }
  }
  return outgoing;
}

}  // namespace

void radix_sort(const Block& block, const detail::RadixLoops& loops) {
  if (block.layout.total() == 0) return;
  const KeyRange range = block.cube.allreduce(
      loops.range(block.keys.data, block.keys.count), [](KeyRange a, KeyRange b) {
        return KeyRange{std::min(a.least, b.least), std::max(a.most, b.most)};
      });

  KeySpan keys = block.keys;
  KeySpan buffer = block.scratch;
  for (int shift = 0; shift < bits_of(range); shift += sort_tuning::digit_bits) {
    const detail::Digit digit =
        digit_of(range, shift, std::min(sort_tuning::digit_bits, bits_of(range) - shift));
    std::vector<std::size_t> groups(digit.mask + 1);
    split_by(loops, digit, keys, buffer, groups);
    std::adjacent_difference(groups.begin(), groups.end(), groups.begin());

    const std::vector<std::size_t> outgoing = destinations(block.cube, block.layout, groups);
    deliver(block.cube, buffer, outgoing, keys, announce(block.cube, outgoing));
    split_by(loops, digit, keys, buffer, groups);
    std::swap(keys, buffer);
  }
  keys.copy_to(block.keys);
}

}  // namespace xorcube::sorting
