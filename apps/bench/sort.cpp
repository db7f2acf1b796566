// Sorting beside its floor, VQSort of the local block with no communication at all, and beside the
// sample sort that an MPI program would otherwise contain.
#include <xorcube/sort.hpp>

#include <fmt/format.h>
#include <hwy/contrib/sort/vqsort.h>
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <string_view>
#include <vector>

#include <xorcube/select.hpp>

#include "benchmark.hpp"
#include "race.hpp"

namespace xorcube::bench {
namespace {

/// Where a key stands in the whole array, and some random bits.
struct Draw {
  std::int64_t index;
  std::int64_t block;
  std::int64_t ranks;
  std::mt19937_64& random;

  std::int64_t below(std::int64_t limit) const {
    return static_cast<std::int64_t>(random() % limit);
  }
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
    Distribution{"two values", [](Draw draw) { return draw.below(2); }},
    Distribution{"all equal", [](Draw) { return std::int64_t{7}; }},
    Distribution{"sorted", [](Draw draw) { return draw.index; }},
    Distribution{"reversed", [](Draw draw) { return -draw.index; }},
    Distribution{"nearly sorted",
                 [](Draw draw) {
                   return draw.below(100) == 0 ? draw.below(draw.block * draw.ranks) : draw.index;
                 }},
    Distribution{"staggered", [](Draw draw) {
                   const std::int64_t band = (2 * (draw.index / draw.block) + 1) % (draw.ranks | 1);
                   return (band << 40) + draw.below(std::int64_t{1} << 40);
                 }}};

struct Record {
  std::int64_t key;
  std::int64_t serial;
};

constexpr auto by_key = [](const Record& a, const Record& b) { return a.key < b.key; };

template <class T>
std::vector<T> make_block(const Cube& cube, std::size_t count,
                          Distribution distribution = uniform) {
  std::mt19937_64 random(cube.rank());
  const auto block = static_cast<std::int64_t>(count);
  std::vector<T> elements;
  elements.reserve(count);
  for (std::int64_t i = block * cube.rank(); elements.size() < count; ++i) {
    const std::int64_t key = distribution.key({i, block, cube.size(), random});
    if constexpr (std::is_same_v<T, Record>) {
      elements.push_back({key, i});
    } else {
      elements.push_back(static_cast<T>(key));
    }
  }
  return elements;
}

/// The same for any order of the same elements across the ranks.
template <class T>
std::uint64_t fingerprint(Cube& cube, const std::vector<T>& elements) {
  std::uint64_t sum = 0;
  for (const T& element : elements) {
    std::array<std::uint64_t, 2> bits{};
    std::memcpy(bits.data(), &element, sizeof(T));
    sum += (bits[0] ^ (bits[0] >> 29)) * (bits[0] + 2 * bits[1] + 1);
  }
  return cube.allreduce(sum, std::plus{});
}

/// Sorts, splits at regular samples, exchanges and merges. Block sizes change.
template <class T, class Less>
void sample_sort(const Cube& cube, std::vector<T>& block, Less less) {
  const std::size_t p = cube.size();
  std::stable_sort(block.begin(), block.end(), less);
  std::vector<T> samples(p * p);
  for (std::size_t i = 0; i < p; ++i) samples[cube.rank() * p + i] = block[i * block.size() / p];
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, samples.data(), static_cast<int>(p * sizeof(T)),
                MPI_BYTE, MPI_COMM_WORLD);
  std::stable_sort(samples.begin(), samples.end(), less);

  std::vector<int> sent(p);
  std::vector<int> sent_from(p + 1);
  for (std::size_t i = 1; i <= p; ++i) {
    const auto end =
        i < p ? std::lower_bound(block.begin(), block.end(), samples[i * p], less) : block.end();
    sent_from[i] = static_cast<int>((end - block.begin()) * sizeof(T));
    sent[i - 1] = sent_from[i] - sent_from[i - 1];
  }
  std::vector<int> got(p);
  std::vector<int> got_at(p + 1);
  MPI_Alltoall(sent.data(), 1, MPI_INT, got.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::partial_sum(got.begin(), got.end(), got_at.begin() + 1);
  std::vector<T> merged(got_at[p] / sizeof(T));
  MPI_Alltoallv(block.data(), sent.data(), sent_from.data(), MPI_BYTE, merged.data(), got.data(),
                got_at.data(), MPI_BYTE, MPI_COMM_WORLD);

  const auto run = [&](std::size_t i) {
    return merged.begin() + got_at[std::min(i, p)] / sizeof(T);
  };
  for (std::size_t step = 1; step < p; step *= 2) {
    for (std::size_t i = 0; i < p; i += 2 * step) {
      std::inplace_merge(run(i), run(i + step), run(i + 2 * step), less);
    }
  }
  block.swap(merged);
}

template <class T>
using Sorter = std::function<void(std::vector<T>& block)>;

/// Times each on a fresh copy of `input`.
template <class T>
std::vector<double> race_on(const std::vector<T>& input, const std::vector<Sorter<T>>& sorters) {
  std::vector<T> block;
  std::vector<Contender> contenders;
  contenders.reserve(sorters.size());
  for (const Sorter<T>& sorter : sorters) {
    contenders.push_back(contender([&](int) { sorter(block); }));
  }
  return race(contenders, {.batches = input.size() > 1 << 20 ? 3 : 15,
                           .calls_per_batch = input.size() < 1 << 14 ? 8 : 1,
                           .prepare = [&] { block = input; }});
}

template <class T, class Less = std::ranges::less>
void check(Cube& cube, const std::string& work, const std::vector<T>& input,
           const Sorter<T>& sorter, Less less = {}) {
  std::vector<T> block = input;
  sorter(block);
  const bool same_elements = fingerprint(cube, block) == fingerprint(cube, input);
  require_correct(cube, is_sorted(cube, block, less) && same_elements, work);
}

template <class T, class Less = std::ranges::less>
Cell time_sort(Cube& cube, const std::string& work, const std::vector<T>& input,
               const Sorter<T>& ours, const char* peer_name, const Sorter<T>& peer,
               Less less = {}) {
  check(cube, work, input, ours, less);
  const std::vector<double> seconds = race_on(input, {ours, peer});
  return {work, input.size() * sizeof(T), peer_name, seconds[0], seconds[1]};
}

/// Stable, since that is what the command calls, and it is never the faster of the two.
template <class T>
Cell against_floor(Cube& cube, const std::string& work, const std::vector<T>& input,
                   Options options = {}) {
  const hwy::Sorter vqsort;
  return time_sort<T>(
      cube, work, input, [&](auto& block) { stable_sort(cube, block, options); }, "local VQSort",
      [&](auto& block) { vqsort(block.data(), block.size(), hwy::SortAscending{}); });
}

template <class T>
void time_numbers(Cube& cube, std::string_view type, std::size_t count, Results& results,
                  std::vector<Cell>& judged, std::vector<Cell>& medians) {
  const std::vector<T> input = make_block<T>(cube, count);
  for (const Options options : {Options{}, Options{"bitonic"}}) {
    const std::string work = fmt::format("{} {} {}", count, type, options.algorithm);
    results.cells.push_back(against_floor(cube, work, input, options));
    if (count >= 1 << 16) judged.push_back(results.cells.back());
  }

  std::vector<T> sorted = input;
  sort(cube, sorted);
  const std::string work = fmt::format("median of {} {}", count, type);
  require_correct(cube, median(cube, input) == median(cube, sorted), work);
  const auto seconds = race_on<T>(input, {[&](auto& block) { std::ignore = median(cube, block); },
                                          [&](auto& block) { sort(cube, block); }});
  medians.push_back({work, count * sizeof(T), "a full sort", seconds[0], seconds[1]});
}

Results run_numbers(Cube& cube) {
  Results results;
  std::vector<Cell> judged;
  std::vector<Cell> medians;
  for (const std::size_t count : {1 << 10, 10'000, 1 << 16, 300'000, 1 << 22}) {
    time_numbers<std::int32_t>(cube, "int32", count, results, judged, medians);
    time_numbers<std::uint64_t>(cube, "uint64", count, results, judged, medians);
    time_numbers<double>(cube, "double", count, results, judged, medians);
  }
  results.cells.insert(results.cells.end(), medians.begin(), medians.end());
  results.targets = {
      {"from 2^16 keys per rank, worst time over local VQSort", 1 / worst_speedup(judged),
       Target::Bound::at_most, 1.6},
      {"median against a full sort, mean", mean_speedup(medians), Target::Bound::at_least, 3},
      {"median against a full sort, worst", worst_speedup(medians), Target::Bound::at_least, 3}};
  return results;
}

template <class T>
Cell beside_uniform(Cube& cube, const std::string& work, const std::vector<T>& input,
                    std::size_t count) {
  const std::vector<T> plain = make_block<T>(cube, count);
  const Sorter<T> ours = [&](auto& block) { sort(cube, block); };
  check(cube, work, input, ours);
  std::vector<T> block;
  std::vector<T> plain_block;
  const auto seconds =
      race({contender([&](int) { ours(block); }), contender([&](int) { ours(plain_block); })},
           {.calls_per_batch = count < 1 << 14 ? 8 : 1, .prepare = [&] {
              block = input;
              plain_block = plain;
            }});
  return {work, input.size() * sizeof(T), "uniform keys", seconds[0], seconds[1]};
}

template <class T>
void time_distributions(Cube& cube, std::string_view type, std::size_t count, Results& results) {
  for (const Distribution& distribution : other_distributions) {
    results.cells.push_back(beside_uniform(cube,
                                           fmt::format("{} {}, {}", count, type, distribution.name),
                                           make_block<T>(cube, count, distribution), count));
  }
}

Results run_inputs(Cube& cube) {
  constexpr std::size_t count = 1 << 18;
  Results results;
  for (const std::size_t each : {std::size_t{1} << 10, std::size_t{20'000}, count}) {
    time_distributions<std::int64_t>(cube, "int64", each, results);
    time_distributions<double>(cube, "double", each, results);
  }
  results.targets = {{"slowest distribution over uniform keys", 1 / worst_speedup(results.cells),
                      Target::Bound::at_most, 1.3}};
  const std::size_t first_only = cube.rank() == 0 ? 1 : 0;
  results.cells.push_back(
      beside_uniform(cube, "all on one rank",
                     make_block<std::int64_t>(cube, first_only * count * cube.size()), count));
  results.cells.push_back(beside_uniform(cube, "fewer keys than ranks",
                                         make_block<std::int64_t>(cube, 1 - first_only), count));
  return results;
}

Results run_records(Cube& cube) {
  const Sorter<Record> keyed = [&](auto& block) { stable_sort(cube, block, {}, &Record::key); };
  const Sorter<Record> compared = [&](auto& block) { stable_sort(cube, block, by_key); };
  const Sorter<Record> plain = [&](auto& block) { sample_sort(cube, block, by_key); };
  const auto then_by_serial = [](const Record& a, const Record& b) {
    return a.key != b.key ? a.key < b.key : a.serial < b.serial;
  };

  Results results;
  const auto add = [&](const std::string& work, const std::vector<Record>& input,
                       const Sorter<Record>& ours) {
    results.cells.push_back(
        time_sort(cube, work, input, ours, "sample sort", plain, then_by_serial));
  };
  for (const std::size_t count : {1 << 10, 1 << 16, 1'200'000}) {
    const std::vector<Record> input = make_block<Record>(cube, count);
    add(fmt::format("{} by key", count), input, keyed);
    add(fmt::format("{} by comparison", count), input, compared);
    results.cells.push_back(time_sort<std::int64_t>(
        cube, fmt::format("{} int64", count), make_block<std::int64_t>(cube, count),
        [&](auto& block) { stable_sort(cube, block); }, "sample sort",
        [&](auto& block) { sample_sort(cube, block, std::less{}); }));
  }
  for (const Distribution& distribution : other_distributions) {
    add(fmt::format("65536 by key, {}", distribution.name),
        make_block<Record>(cube, 1 << 16, distribution), keyed);
  }
  return results;
}

const Registration numbers{
    {"sort", "Sorting numbers against VQSort of one block, and the median", &run_numbers}};
const Registration inputs{
    {"sort-inputs", "Sorting awkward inputs, against uniform keys", &run_inputs}};
const Registration records{
    {"sort-records", "Stable sorts of 16-byte records, against a plain sample sort", &run_records}};

}  // namespace
}  // namespace xorcube::bench
