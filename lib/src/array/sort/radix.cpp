// Radix sort by scan and split, from the lowest digit up. A scan of each digit's tally across the
// ranks says where every key goes in a stable split of the whole array. Keys are grouped by digit
// for sending, which groups them by destination too, and again on arrival.
//
// Any p and any blocks. Each key moves once for every 11 bits in which the keys differ.
#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <xorcube/together.hpp>

#include "array/sort/algorithms.hpp"
#include "array/sort/digits.hpp"
#include "array/sort/exchange.hpp"
#include "model/sort_cost.hpp"

namespace xorcube::sorting {
namespace {

using detail::KeyRange;

/// Copies `from` to `to`, grouped stably by the digit, and returns the size of each group.
// NOLINTNEXTLINE(bugprone-exception-escape): ending the job is better than hanging it
std::vector<std::size_t> split_by(const detail::RadixLoops& loops, detail::Digit digit,
                                  KeySpan from, KeySpan to) noexcept {
  std::vector<std::size_t> groups(digit.mask + 1);
  for_each_piece(loops, digit, from, [&](KeySpan piece, const std::uint16_t* digits) {
    for (std::size_t i = 0; i < piece.count; ++i) ++groups[digits[i]];
  });
  std::vector<std::size_t> next(groups.size());
  std::exclusive_scan(groups.begin(), groups.end(), next.begin(), std::size_t{0});
  for_each_piece(loops, digit, from, [&](KeySpan piece, const std::uint16_t* digits) {
    scatter(piece, to.data, piece, next.data(), [digits](std::size_t i) { return digits[i]; });
  });
  return groups;
}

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
  KeyRange own{};
  fail_together(block.cube, [&] { own = loops.range(block.keys.data, block.keys.count); });
  const KeyRange range = block.cube.allreduce(own, [](KeyRange a, KeyRange b) {
    return KeyRange{std::min(a.least, b.least), std::max(a.most, b.most)};
  });

  const auto key_bits = static_cast<int>(std::bit_width(range.width()));
  KeySpan keys = block.keys;
  KeySpan buffer = block.scratch;
  for (int shift = 0; shift < key_bits; shift += sort_tuning::digit_bits) {
    const int bits = std::min(sort_tuning::digit_bits, key_bits - shift);
    const detail::Digit digit{range, shift, static_cast<std::uint16_t>((1 << bits) - 1)};
    const std::vector<std::size_t> outgoing =
        destinations(block.cube, block.layout, split_by(loops, digit, keys, buffer));
    deliver(block.cube, buffer, outgoing, keys, announce(block.cube, outgoing));
    split_by(loops, digit, keys, buffer);
    std::swap(keys, buffer);
  }
  keys.copy_to(block.keys);
}

}  // namespace xorcube::sorting
