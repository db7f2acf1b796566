// The distributed sort beside its floor: VQSort of the local block, with no communication at all.
#include <xorcube/sort.hpp>

#include <fmt/format.h>
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <random>
#include <string_view>
#include <vector>

#include "benchmark.hpp"
#include "race.hpp"

namespace xorcube::bench {
namespace {

/// Where a key stands in the whole array, and some random bits.
struct Draw {
  std::int64_t index;
  std::int64_t total;
  std::mt19937_64& random;
};

struct Distribution {
  std::string_view name;
  std::int64_t (*key)(Draw draw);
};

constexpr Distribution uniform{"uniform",
                               [](Draw draw) { return static_cast<std::int64_t>(draw.random()); }};

constexpr std::array other_distributions{
    Distribution{"Gaussian",
                 [](Draw draw) -> std::int64_t {
                   return std::llround(std::normal_distribution{0.0, 1e9}(draw.random));
                 }},
    Distribution{
        "Zipf",
        [](Draw draw) -> std::int64_t {
          return std::llround(std::exp(std::uniform_real_distribution{0.0, 14.0}(draw.random)));
        }},
    Distribution{"two values",
                 [](Draw draw) { return static_cast<std::int64_t>(draw.random() % 2); }},
    Distribution{"all equal", [](Draw) { return std::int64_t{7}; }},
    Distribution{"sorted", [](Draw draw) { return draw.index; }},
    Distribution{"reversed", [](Draw draw) { return draw.total - draw.index; }},
    Distribution{"nearly sorted", [](Draw draw) {
                   return draw.random() % 100 == 0
                              ? static_cast<std::int64_t>(draw.random() % draw.total)
                              : draw.index;
                 }}};

/// The same for any order of the same keys across the ranks.
template <class T>
std::uint64_t fingerprint(Cube& cube, const std::vector<T>& keys) {
  std::uint64_t sum = 0;
  for (const T& key : keys) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &key, sizeof(T));
    sum += (bits ^ (bits >> 29)) * (bits | 1);
  }
  return cube.allreduce(sum, std::plus{});
}

template <class T>
Cell time_sort(Cube& cube, std::string_view type, std::size_t count, Distribution distribution) {
  std::mt19937_64 random(cube.rank());
  const auto block = static_cast<std::int64_t>(count);
  std::vector<T> input(count);
  for (std::int64_t i = 0; i < block; ++i) {
    input[i] =
        static_cast<T>(distribution.key({block * cube.rank() + i, block * cube.size(), random}));
  }

  // Stable, since that is what the command calls, and it is never the faster of the two.
  std::vector<T> keys(count);
  const hwy::Sorter vqsort;
  const auto seconds =
      race({contender([&](int) { stable_sort(cube, keys); }),
            contender([&](int) { vqsort(keys.data(), count, hwy::SortAscending{}); })},
           {.calls_per_batch = static_cast<int>(std::max<std::size_t>((1 << 16) / count, 1)),
            .prepare = [&] { keys = input; }});

  keys = input;
  stable_sort(cube, keys);
  const T previous = cube.shift(keys.back(), 1);
  const bool same_keys = fingerprint(cube, keys) == fingerprint(cube, input);
  const std::string work = fmt::format("sort {} {}, {}", count, type, distribution.name);
  require_correct(
      cube, same_keys && std::ranges::is_sorted(keys) && (cube.rank() == 0 || previous <= keys[0]),
      work);
  return {work, count * sizeof(T), "local VQSort", seconds[0], seconds[1]};
}

Results run(Cube& cube) {
  Results results;
  std::vector<Cell> judged;
  for (const std::size_t count : {1 << 10, 10'000, 1 << 16, 300'000, 1 << 22}) {
    for (const Cell& cell : {time_sort<std::int32_t>(cube, "int32", count, uniform),
                             time_sort<std::uint64_t>(cube, "uint64", count, uniform),
                             time_sort<double>(cube, "double", count, uniform)}) {
      results.cells.push_back(cell);
      if (count >= 1 << 16) judged.push_back(cell);
    }
  }

  constexpr std::size_t count = 1 << 18;
  results.cells.push_back(time_sort<std::int64_t>(cube, "int64", count, uniform));
  const double uniform_seconds = results.cells.back().seconds;
  double slowest = 0;
  for (const Distribution& distribution : other_distributions) {
    results.cells.push_back(time_sort<std::int64_t>(cube, "int64", count, distribution));
    slowest = std::max(slowest, results.cells.back().seconds);
  }

  results.targets = {{"sort from 2^16 keys per rank, worst time over local VQSort",
                      1 / worst_speedup(judged), Target::Bound::at_most, 1.6},
                     {"sort, slowest distribution over uniform keys", slowest / uniform_seconds,
                      Target::Bound::at_most, 1.3}};
  return results;
}

const Registration registration{{"sort", "Sorting numbers, against VQSort of one block", &run}};

}  // namespace
}  // namespace xorcube::bench
