// Sizes, data and timing that the benchmarks along an array share.
#pragma once

#include <array>
#include <cstddef>
#include <random>
#include <vector>

#include "race.hpp"

namespace xorcube::bench {

/// Elements per rank.
inline constexpr std::array<std::size_t, 2> cached_lengths{1 << 14, 10'007};
inline constexpr std::size_t memory_length = 1 << 25;
inline constexpr std::size_t odd_memory_length = 33'000'001;

/// Calls run back to back, about a million elements to a batch.
inline Method method_for_length(std::size_t length) {
  return {.calls_per_batch = static_cast<int>(1 + 1'000'000 / length)};
}

/// Uniform from `low` to `high`, rounded toward zero for integers.
template <class T>
std::vector<T> random_block(std::size_t length, double low, double high, int seed) {
  std::minstd_rand random(seed + 1);
  const double step = (high - low) / std::minstd_rand::max();
  std::vector<T> block(length);
  for (T& value : block) value = static_cast<T>(low + step * static_cast<double>(random()));
  return block;
}

}  // namespace xorcube::bench
