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

#include <xorcube/take.hpp>

#include "array/sort/algorithms.hpp"
#include "array/sort/numbers.hpp"
#include "arrays.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

using namespace test;
using test::nan;

XORCUBE_CUBE_SUITE(Sort);

constexpr std::array<Options, 6> every_choice{
    {{""}, {"bitonic"}, {"odd-even"}, {"splitters"}, {"radix"}, {"quicksort"}}};

template <class T>
void check_stable_sort(Cube& cube, const std::vector<T>& whole, const Sizes& sizes,
                       Options options = {}) {
  auto up = block_of(cube, whole, sizes);
  auto down = up;
  stable_sort(cube, up, options);
  stable_sort(cube, down, std::greater{}, options);
  EXPECT_TRUE(same_bits(up, block_of(cube, serial_sort(whole), sizes)) &&
              same_bits(down, block_of(cube, serial_sort(whole, true), sizes)))
      << options.algorithm << " on " << sizeof(T) << "-byte numbers in blocks of "
      << testing::PrintToString(sizes);
}

template <class... T>
void check_random_numbers(Cube& cube, const Sizes& sizes, Options options = {}) {
  (check_stable_sort(cube, random_numbers<T>(total(sizes)), sizes, options), ...);
}

TEST_P(Sort, NumbersOfEveryWidthInBothDirections) {
  check_random_numbers<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                       std::uint16_t, std::uint32_t, std::uint64_t, float, double>(
      cube, Sizes(cube.size(), 700));
  check_random_numbers<std::int8_t, std::uint16_t, float>(cube, Sizes(cube.size(), 300), {"radix"});
}

TEST_P(Sort, BlocksOfAnyShapeKeepTheirSizes) {
  for (const Sizes& sizes : shapes(cube.size(), 150)) {
    for (const Options options : every_choice) check_random_numbers<double>(cube, sizes, options);
  }
}

/// Records show that ties keep their order.
TEST_P(Sort, EveryAlgorithmOnEveryPattern) {
  const Sizes sizes(cube.size(), 900);
  for (const auto& [name, keys] : patterns(cube.size(), 900)) {
    const auto sorted_keys = block_of(cube, serial_sort(keys), sizes);
    const auto sorted_records = block_of(cube, serial_sort(records_of(keys)), sizes);
    for (const Options options : every_choice) {
      auto numbers = block_of(cube, keys, sizes);
      auto records = block_of(cube, records_of(keys), sizes);
      sort(cube, numbers, options);
      stable_sort(cube, records, {}, &Record::key, options);
      EXPECT_TRUE(numbers == sorted_keys && same_bits(records, sorted_records))
          << options.algorithm << " on " << name;
    }
  }
}

/// Naming quicksort would gather an array as small as these.
TEST_P(Sort, QuicksortByPivotsOnBlocksOfAnyShape) {
  const detail::Ordering& order =
      sorting::ordering_of({detail::Number::i64, detail::SortDirection::ascending});
  const auto check = [&](const std::vector<std::int64_t>& keys, const Sizes& sizes) {
    auto block = serial_sort(block_of(cube, keys, sizes));
    const sorting::KeySpan span{reinterpret_cast<std::byte*>(block.data()), block.size(), 8};
    sorting::hypercube_quicksort({cube, order, Layout{sizes}, {8, 8}, span, {}});
    EXPECT_TRUE(block == block_of(cube, serial_sort(keys), sizes)) << testing::PrintToString(sizes);
  };
  for (const Sizes& sizes : shapes(cube.size(), 40)) {
    check(random_numbers<std::int64_t>(total(sizes)), sizes);
  }
  for (const Pattern& pattern : patterns(cube.size(), 300)) {
    check(pattern.keys, Sizes(cube.size(), 300));
  }
}

TEST_P(Sort, KeysMayEqualAnyPadding) {
  Sizes sizes;
  std::vector<int> whole;
  for (int rank = 0; rank < cube.size(); ++rank) {
    for (int i = 0; i < 25; ++i) whole.push_back(i < 10 ? i : INT_MAX);
    sizes.push_back(25);
  }
  for (const Options options : every_choice) check_stable_sort(cube, whole, sizes, options);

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

  std::vector<float> few_zeros(100 * cube.size(), 1);
  few_zeros[3] = few_zeros[few_zeros.size() - 1] = 0;
  few_zeros[few_zeros.size() - 2] = -0.0F;
  check_stable_sort(cube, few_zeros, Sizes(cube.size(), 100), {"splitters"});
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

TEST_P(Sort, LargeBlocksOfRecordsMergeStablyInPlace) {
  if (cube.size() > 3) return;
  const Sizes sizes(cube.size(), 90'001);
  const auto whole = records_of(random_numbers<std::int8_t>(total(sizes)));
  const auto expected = block_of(cube, serial_sort(whole), sizes);
  for (const Options options : {Options{"bitonic"}, Options{"odd-even"}}) {
    auto block = block_of(cube, whole, sizes);
    stable_sort(cube, block, {}, &Record::key, options);
    EXPECT_TRUE(same_bits(block, expected)) << options.algorithm;
  }
}

TEST_P(Sort, RecordsWithFewDistinctKeysKeepTheirOrder) {
  const std::array values{nan, -0.0, 0.0, -nan, -4.0, infinity};
  for (const Sizes& sizes : shapes(cube.size(), 125)) {
    std::mt19937 random{1};
    std::vector<double> keys(total(sizes));
    for (double& key : keys) key = values[random() % values.size()];
    const auto expected = block_of(cube, serial_sort(records_of(keys), true), sizes);
    for (const Options options : every_choice) {
      auto block = block_of(cube, records_of(keys), sizes);
      stable_sort(cube, block, std::ranges::greater{}, &Record::key, options);
      EXPECT_TRUE(same_bits(block, expected)) << options.algorithm << testing::PrintToString(sizes);
    }
  }
}

TEST_P(Sort, AComparisonAloneIsStableToo) {
  const Sizes sizes(cube.size(), 333);
  const auto whole = records_of(random_numbers<std::int8_t>(total(sizes)));
  for (const Options options : every_choice) {
    auto block = block_of(cube, whole, sizes);
    const auto run = [&] { stable_sort(cube, block, by_key, options); };
    if (options.algorithm == "radix") {
      EXPECT_TRUE(fails_with("needs keys that are numbers", run));
      continue;
    }
    run();
    EXPECT_TRUE(same_bits(block, block_of(cube, serial_sort(whole), sizes))) << options.algorithm;
  }
}

TEST_P(Sort, IndicesSayWhereElementsBegan) {
  for (const Sizes& sizes : shapes(cube.size(), 90)) {
    const auto whole = random_numbers<float>(total(sizes));
    const auto expected = block_of(cube, serial_sort(records_of(whole), true), sizes);
    for (const Options options : {Options{}, Options{"bitonic"}}) {
      auto original = block_of(cube, whole, sizes);
      auto block = original;
      std::vector<std::uint64_t> indices(block.size());
      sort_with_indices(cube, block, indices, std::greater{}, {}, options);
      EXPECT_TRUE(std::ranges::equal(indices, expected, {}, {}, &Record::serial));
      take(cube, original, indices, original);
      EXPECT_TRUE(same_bits(block, original));
    }
  }
}

TEST_P(Sort, TakeRepeatsAndRefusesIndices) {
  const std::vector block{10 * cube.rank(), 10 * cube.rank() + 1};
  const std::uint64_t end = 2 * cube.size();
  std::vector<int> out(3);
  take(cube, block, std::vector<std::uint64_t>{end - 1, 0, end - 1}, out);
  EXPECT_EQ(out, (std::vector{10 * cube.size() - 9, 0, 10 * cube.size() - 9}));

  std::vector<std::uint64_t> indices{0, 0, cube.rank() == 0 ? end : 0};
  EXPECT_TRUE(fails_with("there is no element", [&] { take(cube, block, indices, out); }));
  indices.resize(cube.rank() == 0 ? 2 : 3);
  EXPECT_TRUE(fails_with("room for 2 indices", [&] { sort_with_indices(cube, out, indices); }));
}

TEST_P(Sort, IntoOtherBlockSizes) {
  Sizes from(cube.size());
  from.back() = 50 * cube.size();
  const Sizes to(cube.size(), 50);
  const auto whole = random_numbers<double>(total(to));
  std::vector<double> out(50);
  sort_copy(cube, block_of(cube, whole, from), out);
  EXPECT_TRUE(same_bits(out, block_of(cube, serial_sort(whole), to)));
}

TEST_P(Sort, IsSortedSeesEveryBoundary) {
  for (const Sizes& sizes : shapes(cube.size(), 2)) {
    std::vector<double> whole(total(sizes));
    std::iota(whole.begin(), whole.end(), 0);
    if (!whole.empty()) whole.back() = nan;
    EXPECT_TRUE(is_sorted(cube, block_of(cube, whole, sizes)));
    for (std::size_t i = 1; i < whole.size(); ++i) {
      std::swap(whole[i - 1], whole[i]);
      EXPECT_FALSE(is_sorted(cube, block_of(cube, whole, sizes))) << i;
      std::swap(whole[i - 1], whole[i]);
    }
  }
  EXPECT_TRUE(
      is_sorted(cube, std::array{Record{-1.0 * cube.rank(), 0}}, std::greater{}, &Record::key));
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
    const int expected = next++;
    return page.key == expected && page.payload.back() == expected;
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
  EXPECT_TRUE(fails_with("zero has no place", [&] {
    return is_sorted(cube, std::array{cube.rank(), 20}, refuse_zero);
  }));

  const std::vector<int> original = random_numbers<int>(300);
  for (const int patience : {1, 200, 1000, 2000}) {
    block = original;
    const auto tire = [calls = 0, patience](int a, int b) mutable {
      if (++calls > patience) throw std::domain_error{"tired"};
      return a < b;
    };
    EXPECT_TRUE(fails_with("tired", [&] { sort(cube, block, tire); }));
    EXPECT_TRUE(serial_sort(block) == serial_sort(original)) << patience;
  }
  check_random_numbers<std::int32_t>(cube, Sizes(cube.size(), 10));
}

TEST_P(Sort, AKeyThatThrowsOnOneRankFailsOnAll) {
  const auto refuse_zero = [](int key) {
    if (key == 0) throw std::domain_error{"zero has no place"};
    return key;
  };
  for (const Options options : {Options{}, Options{"radix"}}) {
    std::vector<int> block{cube.rank(), 50, 40};
    EXPECT_TRUE(
        fails_with("zero has no place", [&] { sort(cube, block, {}, refuse_zero, options); }));
    EXPECT_EQ(serial_sort(block), (std::vector{cube.rank(), 40, 50}));
  }
}

/// A plain `<` on NaNs is the usual way to get one.
TEST_P(Sort, AComparisonThatContradictsItselfLosesNothing) {
  const Sizes sizes(cube.size(), 200);
  for (const Options options : every_choice) {
    auto block = block_of(cube, records_of(random_numbers<double>(total(sizes))), sizes);
    try {
      sort(cube, block, by_key, options);
    } catch (const Error& error) {
      const std::string_view message = error.what();
      EXPECT_TRUE(message.starts_with("the comparison is not") || options.algorithm == "radix");
    }
    std::vector<Record> whole(total(sizes));
    cube.allgather(block, whole);
    std::vector<bool> seen(whole.size());
    for (const Record& record : whole) seen.at(record.serial) = true;
    EXPECT_EQ(std::ranges::count(seen, false), 0) << options.algorithm;
  }
}

}  // namespace
}  // namespace xorcube
