// Every rank makes the whole array from one seed, and checks its block against a serial sort.
#include <xorcube/sort.hpp>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

using Sizes = std::vector<std::size_t>;
using test::fails_with;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

XORCUBE_CUBE_SUITE(Sort);

std::size_t total(const Sizes& sizes) { return std::reduce(sizes.begin(), sizes.end()); }

/// Equal, packed, rising, with gaps, all on the last rank, fewer keys than ranks, and empty.
std::vector<Sizes> shapes(int ranks, std::size_t n) {
  std::vector<Sizes> all(7);
  for (int rank = 0; rank < ranks; ++rank) {
    const bool last = rank == ranks - 1;
    const std::array<std::size_t, 7> sizes{
        n, n - last, n * rank / ranks, rank % 3 == 1 ? 0 : n + rank, n * last, rank % 2 == 1, 0};
    for (std::size_t i = 0; i < all.size(); ++i) all[i].push_back(sizes[i]);
  }
  return all;
}

template <class T>
std::vector<T> block_of(const Cube& cube, const std::vector<T>& whole, const Sizes& sizes) {
  const auto first = whole.begin() + std::reduce(sizes.begin(), sizes.begin() + cube.rank());
  return {first, first + sizes[cube.rank()]};
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

template <class T>
bool number_before(T a, T b, bool descending) {
  return std::isnan(b) ? !std::isnan(a) : descending ? a > b : a < b;
}

template <class T>
std::vector<T> serial_sort(std::vector<T> whole, bool descending = false) {
  std::stable_sort(whole.begin(), whole.end(),
                   [descending](T a, T b) { return number_before(a, b, descending); });
  return whole;
}

/// Any bits at all; floating point also gets many zeros, infinities and NaNs with payloads.
template <class T>
std::vector<T> random_numbers(std::size_t count) {
  std::mt19937_64 random{count};
  std::vector<T> numbers(count);
  for (T& number : numbers) {
    const std::uint64_t bits = random();
    std::memcpy(&number, &bits, sizeof(T));
    if constexpr (std::floating_point<T>) {
      const std::array<double, 3> special{0, infinity,
                                          std::bit_cast<double>(bits | 0xfffULL << 51)};
      if (const auto pick = random() % 8; pick < special.size()) {
        number = std::copysign(static_cast<T>(special[pick]), number);
      }
    }
  }
  return numbers;
}

template <class T>
void check_stable_sort(Cube& cube, const std::vector<T>& whole, const Sizes& sizes) {
  auto up = block_of(cube, whole, sizes);
  auto down = up;
  stable_sort(cube, up);
  stable_sort(cube, down, std::greater{});
  EXPECT_TRUE(same_bits(up, block_of(cube, serial_sort(whole), sizes)) &&
              same_bits(down, block_of(cube, serial_sort(whole, true), sizes)))
      << sizeof(T) << "-byte numbers in blocks of " << testing::PrintToString(sizes);
}

template <class... T>
void check_random_numbers(Cube& cube, const Sizes& sizes) {
  (check_stable_sort(cube, random_numbers<T>(total(sizes)), sizes), ...);
}

TEST_P(Sort, NumbersOfEveryWidthInBothDirections) {
  check_random_numbers<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                       std::uint16_t, std::uint32_t, std::uint64_t, float, double>(
      cube, Sizes(cube.size(), 700));
}

TEST_P(Sort, BlocksOfAnyShapeKeepTheirSizes) {
  for (const Sizes& sizes : shapes(cube.size(), 150)) {
    check_random_numbers<std::int32_t, double>(cube, sizes);
  }
}

TEST_P(Sort, KeysMayEqualAnyPadding) {
  Sizes sizes;
  std::vector<int> whole;
  for (int rank = 0; rank < cube.size(); ++rank) {
    for (int i = 0; i < 25; ++i) whole.push_back(i < 10 ? i : INT_MAX);
    sizes.push_back(25);
  }
  check_stable_sort(cube, whole, sizes);

  whole.push_back(INT_MIN);
  ++sizes.back();
  check_stable_sort(cube, whole, sizes);
}

TEST_P(Sort, NansGoLastAndNoBitsChange) {
  Sizes sizes(cube.size());
  sizes.front() += 3;
  sizes.back() += 3;
  auto block = block_of<double>(cube, {infinity, -9, -nan, 0, 3, nan}, sizes);
  sort(cube, block);

  std::vector<double> whole(6);
  cube.allgatherv(block, whole, sizes);
  EXPECT_TRUE(same_bits(whole, {-9, 0, 3, infinity, nan, -nan}) ||
              same_bits(whole, {-9, 0, 3, infinity, -nan, nan}));
}

TEST_P(Sort, OneNegativeZeroAnywhereKeepsItsPlace) {
  const Sizes sizes(cube.size(), 5);
  std::vector<float> whole(total(sizes));
  check_stable_sort(cube, whole, sizes);
  whole[whole.size() - 2] = -0.0F;
  check_stable_sort(cube, whole, sizes);
}

/// Blocks beyond the scratch are traded in chunks and merged in place. The keys are permutations,
/// so no serial sort is needed.
TEST_P(Sort, LargeBlocks) {
  const std::uint64_t count = cube.size() <= 4 ? 300'007 : 140'009;  // primes
  const std::uint64_t all = count * cube.size();
  for (const std::uint64_t stride : {std::uint64_t{1}, all - 1, std::uint64_t{104'729}}) {
    std::vector<std::uint64_t> block(count);
    std::iota(block.begin(), block.end(), count * cube.rank());
    const auto expected = block;
    for (auto& key : block) key = key * stride % all;
    sort(cube, block, {.algorithm = "bitonic"});
    EXPECT_TRUE(block == expected) << "stride " << stride;
  }
}

struct Record {
  double key;
  std::size_t serial;
};

TEST_P(Sort, RecordsWithFewDistinctKeysKeepTheirOrder) {
  for (const Sizes& sizes : shapes(cube.size(), 125)) {
    for (const auto& keys : {std::vector{1.0, 2.0}, std::vector{nan, -0.0, 0.0, -nan, -4.0}}) {
      std::mt19937 random{1};
      std::vector<Record> whole(total(sizes));
      for (std::size_t i = 0; i < whole.size(); ++i) whole[i] = {keys[random() % keys.size()], i};
      auto block = block_of(cube, whole, sizes);

      stable_sort(cube, block, std::ranges::greater{}, &Record::key);
      std::stable_sort(whole.begin(), whole.end(),
                       [](Record a, Record b) { return number_before(a.key, b.key, true); });
      EXPECT_TRUE(same_bits(block, block_of(cube, whole, sizes))) << testing::PrintToString(sizes);
    }
  }
}

/// Wide enough that a few hundred overflow the scratch.
struct alignas(128) Page {
  int key;
  std::array<int, 2047> payload;
};

TEST_P(Sort, LargeAlignedRecordsByAComparison) {
  constexpr int count = 211;
  std::vector<Page> block(count);
  for (int i = 0; i < count; ++i) {
    block[i].key = block[i].payload.back() =
        (cube.rank() * count + i) * 101 % (count * cube.size());
  }
  bool aligned = true;
  sort(cube, block, [&aligned](const Page& a, const Page& b) {
    aligned &= (std::bit_cast<std::uintptr_t>(&a) | std::bit_cast<std::uintptr_t>(&b)) % 128 == 0;
    return a.key < b.key;
  });

  EXPECT_TRUE(aligned);
  EXPECT_TRUE(std::ranges::all_of(block, [next = cube.rank() * count](const Page& page) mutable {
    return page.key == next && page.payload.back() == next++;
  }));
}

/// RapidCheck only generates here: ranks that shrank a failure apart would not meet again.
TEST_P(Sort, AgreesWithASerialSortOnGeneratedBlocks) {
  using Pair = std::pair<int, int>;
  const auto pairs = rc::gen::container<std::vector<Pair>>(
      rc::gen::pair(rc::gen::inRange(-3, 3), rc::gen::arbitrary<int>()));
  for (int seed = 0; seed < 20; ++seed) {
    Sizes sizes;
    std::vector<Pair> whole;
    for (int rank = 0; rank < cube.size(); ++rank) {
      const auto block = pairs(rc::Random{static_cast<std::uint64_t>(100 * seed + rank)}, 5 * seed);
      const auto values = block.value();
      whole.insert(whole.end(), values.begin(), values.end());
      sizes.push_back(values.size());
    }
    auto block = block_of(cube, whole, sizes);
    sort(cube, block);
    std::sort(whole.begin(), whole.end());
    EXPECT_TRUE(block == block_of(cube, whole, sizes)) << "seed " << seed;
  }
}

TEST_P(Sort, AnUnknownAlgorithmOnOneRankFailsOnAll) {
  std::vector<int> block{3, 1, 2};
  const Options options{cube.rank() == cube.size() - 1 ? "bubble" : ""};
  EXPECT_TRUE(
      fails_with("no algorithm \"bubble\"; it has bitonic", [&] { sort(cube, block, options); }));
  EXPECT_EQ(block, (std::vector{3, 1, 2}));
}

TEST_P(Sort, RanksThatDisagreeFailTogether) {
  if (cube.size() == 1) GTEST_SKIP();
  std::vector<int> ints{3, 1, 2};
  std::vector<float> floats{3, 1, 2};
  EXPECT_TRUE(fails_with("ranks 0 and 1 differ",
                         [&] { cube.rank() == 1 ? sort(cube, floats) : sort(cube, ints); }));
  EXPECT_TRUE(fails_with("ranks 0 and 1 differ", [&] {
    cube.rank() == 1 ? sort(cube, ints, std::greater{}) : sort(cube, ints);
  }));
  EXPECT_EQ(ints, (std::vector{3, 1, 2}));
}

TEST_P(Sort, AComparisonThatThrowsOnOneRankFailsOnAll) {
  std::vector<int> block{cube.rank(), 5, 4};
  const auto refuse_zero = [](int a, int b) {
    if (a == 0 || b == 0) throw std::domain_error{"zero has no place"};
    return a < b;
  };
  EXPECT_TRUE(fails_with("zero has no place", [&] { sort(cube, block, refuse_zero); }));
  check_random_numbers<std::int32_t>(cube, Sizes(cube.size(), 10));
}

}  // namespace
}  // namespace xorcube
