// A stable sort of records within one rank, by their radix keys.
//
// A block larger than the cache is split by its leading digit. A part that fits is sorted by two
// digits, low and then high, which tell nearly all its keys apart; insertion does the rest. Digits
// are taken from the range that the part's own keys span, so clustered keys cost only recursion.
#include "array/sort/local_radix.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "array/sort/merge.hpp"
#include "model/sort_cost.hpp"

namespace xorcube::sorting {
namespace {

using detail::Digit;
using detail::KeyRange;
using detail::RadixLoops;
using sort_tuning::digit_bits;
using Ends = std::array<std::size_t, std::size_t{1} << digit_bits>;

/// Insertion takes parts up to this length, and moves no record farther.
constexpr std::size_t reach = 24;
/// A part of this size and its buffer stay in the last cache.
constexpr std::size_t cached_bytes = 8 << 20;
/// With this many bits more than log2 of the count, about one key in sixteen shares its digits.
constexpr int spare_bits = 4;

int bits_for(std::size_t count) { return static_cast<int>(std::bit_width(count - 1)); }

void sort_part(const RadixLoops& loops, KeySpan keys, KeySpan buffer, KeySpan home);

/// Sorts keys that are in order already by `leading`, which reaches to their top bit.
void finish(const RadixLoops& loops, Digit leading, KeySpan keys, KeySpan buffer) {
  const auto digit_at = [&](std::size_t i) { return leading.of(loops.range(keys.at(i), 1).least); };
  for (std::size_t stuck = 0; (stuck = loops.insert(keys.data, keys.count, reach)) < keys.count;) {
    const std::size_t crowded = digit_at(stuck);
    const std::size_t begin = count_while(stuck, [&](auto i) { return digit_at(i) < crowded; });
    const std::size_t end = count_while(keys.count, [&](auto i) { return digit_at(i) <= crowded; });
    const KeySpan group = keys.part(begin, end);
    sort_part(loops, group, buffer.first(group.count), group);
    keys = keys.drop(end);
  }
}

void sort_in_cache(const RadixLoops& loops, KeyRange range, KeySpan keys, KeySpan buffer,
                   KeySpan home) {
  const int bits = bits_of(range);
  const int used = std::min({bits, bits_for(keys.count) + spare_bits, 2 * digit_bits});
  const int low = used <= 8 ? 0 : used / 2;
  Ends ends;
  if (low != 0) {
    split_by(loops, digit_of(range, bits - used, low), keys, buffer, ends);
    std::swap(keys, buffer);
  }
  split_by(loops, digit_of(range, bits - used + low, used - low), keys, buffer, ends);
  if (used < bits) finish(loops, digit_of(range, bits - used, used), buffer, keys);
  buffer.copy_to(home);
}

/// `home`, which gets the result, is `keys`, `buffer` or apart from both.
void sort_part(const RadixLoops& loops, KeySpan keys, KeySpan buffer, KeySpan home) {
  if (keys.count <= reach || loops.insert(keys.data, keys.count, 0) == keys.count) {
    if (keys.count <= reach) loops.insert(keys.data, keys.count, reach);
    keys.copy_to(home);
    return;
  }
  const KeyRange range = loops.range(keys.data, keys.count);
  const std::size_t bytes = keys.bytes().size();
  if (bytes <= cached_bytes) return sort_in_cache(loops, range, keys, buffer, home);

  constexpr std::size_t part_bytes = 32 << 10;
  const int bits = std::min({bits_of(range), bits_for(bytes / part_bytes), digit_bits});
  Ends ends;
  split_by(loops, digit_of(range, bits_of(range) - bits, bits), keys, buffer, ends);
  std::size_t begin = 0;
  for (const std::size_t end : std::span{ends}.first(std::size_t{1} << bits)) {
    // The space that earlier parts have left is in the cache, and their homes are not.
    const std::size_t count = end - begin;
    const KeySpan room = home.data != keys.data ? keys.first(count)
                         : count <= begin       ? buffer.first(count)
                                                : keys.part(begin, end);
    sort_part(loops, buffer.part(begin, end), room, home.part(begin, end));
    begin = end;
  }
}

}  // namespace

void split_by(const RadixLoops& loops, Digit digit, KeySpan from, KeySpan to,
              std::span<std::size_t> ends) {
  ends = ends.first(digit.mask + 1);
  std::ranges::fill(ends, 0);
  loops.tally(from.data, from.count, digit, ends.data());
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
  loops.scatter(from.data, from.count, digit, ends.data(), to.data);
}

}  // namespace xorcube::sorting

void xorcube::detail::radix_sort(const RadixLoops& loops, void* elements, std::size_t count,
                                 std::size_t width, void* buffer) {
  const sorting::KeySpan keys{static_cast<std::byte*>(elements), count, width};
  sorting::sort_part(loops, keys, {static_cast<std::byte*>(buffer), count, width}, keys);
}
