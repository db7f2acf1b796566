#include "kernels/sort_keys.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

namespace xorcube::kernels {
namespace {

template <class Key>
void vector_sort(Key* keys, std::size_t count) {
  thread_local const hwy::Sorter vqsort;
  vqsort(keys, count, hwy::SortAscending{});
}

/// For each value of a Key, `Ways` counters that take turns, so that equal keys need not queue.
template <class Key, std::size_t Ways>
using Tallies = std::array<std::array<std::size_t, Ways>, std::size_t{1} << (8 * sizeof(Key))>;

template <class Key, std::size_t Ways>
void counting_sort(Key* keys, std::size_t count, Tallies<Key, Ways>& tallies) {
  constexpr int lowest = -(1 << (8 * sizeof(Key) - 1));
  for (std::size_t i = 0; i < count; ++i) ++tallies[keys[i] - lowest][i % Ways];
  for (int key = lowest; key < -lowest; ++key) {
    std::size_t equal = 0;
    for (const std::size_t tally : tallies[key - lowest]) equal += tally;
    keys = std::fill_n(keys, equal, static_cast<Key>(key));
  }
}

/// VQSort has no 8-bit keys.
void sort_8_bits(std::int8_t* keys, std::size_t count) {
  Tallies<std::int8_t, 4> tallies{};
  counting_sort(keys, count, tallies);
}

/// Few processors can partition 16-bit lanes quickly, so counting wins once it pays for its table.
void sort_16_bits(std::int16_t* keys, std::size_t count) {
  using Table = Tallies<std::int16_t, 1>;
  constexpr std::size_t worth_counting = 8192;
  const std::unique_ptr<Table> tallies{count < worth_counting ? nullptr
                                                              : new (std::nothrow) Table{}};
  if (tallies) {
    counting_sort(keys, count, *tallies);
  } else {
    vector_sort(keys, count);
  }
}

}  // namespace

void sort_keys(void* keys, std::size_t count, std::size_t width) {
  switch (width) {
    case 1: return sort_8_bits(static_cast<std::int8_t*>(keys), count);
    case 2: return sort_16_bits(static_cast<std::int16_t*>(keys), count);
    case 4: return vector_sort(static_cast<std::int32_t*>(keys), count);
    default: return vector_sort(static_cast<std::int64_t*>(keys), count);
  }
}

}  // namespace xorcube::kernels
