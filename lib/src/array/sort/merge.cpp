#include "array/sort/merge.hpp"

#include <utility>
#include <vector>

namespace xorcube::sorting {

std::size_t count_before(const Merger& order, KeySpan run, const void* key) {
  return count_while(run.count, [&](std::size_t i) { return order.before(run.at(i), key); });
}

std::size_t count_up_to(const Merger& order, KeySpan run, const void* key) {
  return count_while(run.count, [&](std::size_t i) { return !order.before(key, run.at(i)); });
}

std::size_t count_crossing(const Merger& order, KeySpan low, KeySpan high) {
  return count_while(std::min(low.count, high.count), [&](std::size_t i) {
    return order.before(high.at(i), low.at(low.count - 1 - i));
  });
}

void merge_into(const Merger& order, KeySpan out, KeySpan a, KeySpan b) {
  if (a.count == 0 || b.count == 0) {
    (a.count == 0 ? b : a).copy_to(out);
    return;
  }
  if (a.data == out.data) {
    const std::size_t settled = count_up_to(order, a, b.data);
    out = out.drop(settled);
    a = a.drop(settled).copy_to(out.drop(b.count));
  }
  order.merge(out.data, a.data, a.count, b.data, b.count);
}

// A compare-split between the two runs leaves two smaller merges. Each is smaller by more than the
// scratch, which bounds the depth; random keys halve it, at the price of one swap of half the keys.
void merge_in_place(const Merger& order, KeySpan keys, std::size_t split, KeySpan scratch) {
  const KeySpan low = keys.first(split);
  const KeySpan high = keys.drop(split);
  const std::size_t crossing = count_crossing(order, low, high);
  if (crossing == 0) return;

  if (low.count <= scratch.count) {
    merge_into(order, keys, low.copy_to(scratch), high);
  } else if (high.count <= scratch.count) {
    merge_into(order, keys, low, high.copy_to(scratch));
  } else {
    std::swap_ranges(low.last(crossing).data, high.data, high.data);
    merge_in_place(order, low, low.count - crossing, scratch);
    merge_in_place(order, high, crossing, scratch);
  }
}

KeySpan merge_runs(const Merger& order, KeySpan keys, Counts lengths, KeySpan other) {
  std::vector<std::size_t> starts{0};
  for (const std::size_t length : lengths) {
    if (length != 0) starts.push_back(starts.back() + length);
  }
  const std::size_t runs = starts.size() - 1;
  const auto start = [&](std::size_t run) { return starts[std::min(run, runs)]; };
  for (std::size_t merged = 1; merged < runs; merged *= 2) {
    for (std::size_t run = 0; run < runs; run += 2 * merged) {
      const std::size_t middle = start(run + merged);
      const std::size_t end = start(run + 2 * merged);
      merge_into(order, other.part(start(run), end), keys.part(start(run), middle),
                 keys.part(middle, end));
    }
    std::swap(keys, other);
  }
  return keys;
}

}  // namespace xorcube::sorting
