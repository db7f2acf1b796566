#include "array/sort/merge.hpp"

#include <algorithm>
#include <ranges>

namespace xorcube::sorting {
namespace {

/// For how many of 0…limit−1 the predicate holds, given that those come first.
template <class Predicate>
std::size_t count_while(std::size_t limit, Predicate holds) {
  const auto indices = std::views::iota(std::size_t{0}, limit);
  return static_cast<std::size_t>(std::ranges::partition_point(indices, holds) - indices.begin());
}

}  // namespace

std::size_t count_crossing(const Ordering& ordering, KeySpan low, KeySpan high) {
  return count_while(std::min(low.count, high.count), [&](std::size_t i) {
    return ordering.before(high.at(i), low.at(low.count - 1 - i));
  });
}

void merge_into(const Ordering& ordering, KeySpan out, KeySpan resident, KeySpan incoming) {
  if (incoming.count == 0) return;
  if (resident.data == out.data) {
    const std::size_t settled = count_while(resident.count, [&](std::size_t i) {
      return !ordering.before(incoming.data, resident.at(i));
    });
    out = out.drop(settled);
    resident = resident.drop(settled).copy_to(out.drop(incoming.count));
  }
  ordering.merge(out.data, incoming.data, incoming.count, resident.data, resident.count);
}

// A compare-split between the two runs leaves two smaller merges. Each is smaller by more than the
// scratch, which bounds the depth; random keys halve it, at the price of one swap of half the keys.
void merge_in_place(const Ordering& ordering, KeySpan keys, std::size_t split, KeySpan scratch) {
  const KeySpan low = keys.first(split);
  const KeySpan high = keys.drop(split);
  const std::size_t crossing = count_crossing(ordering, low, high);
  if (crossing == 0) return;

  if (low.count <= scratch.count) {
    merge_into(ordering, keys, high, low.copy_to(scratch));
  } else if (high.count <= scratch.count) {
    merge_into(ordering, keys, low, high.copy_to(scratch));
  } else {
    std::swap_ranges(low.last(crossing).data, high.data, high.data);
    merge_in_place(ordering, low, low.count - crossing, scratch);
    merge_in_place(ordering, high, crossing, scratch);
  }
}

}  // namespace xorcube::sorting
