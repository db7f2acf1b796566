#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>

#include <xorcube/partition.hpp>
#include <xorcube/redistribute.hpp>

#include "array/blocks.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

using test::Cut;
using Indices = std::vector<std::uint64_t>;

XORCUBE_CUBE_SUITE(ArrayPartition);

/// Random classes, and elements that tell their indices.
template <class T>
struct Case {
  Case(std::size_t length, int buckets, unsigned seed) : classes(length), indices(length) {
    std::minstd_rand random{seed};
    for (std::int16_t& value : classes) value = static_cast<std::int16_t>(random() % buckets);
    for (const std::int16_t value : classes) flags.push_back(value == 0 ? -3 : 0);
    std::iota(indices.begin(), indices.end(), 0);
  }

  static std::vector<T> at(const Indices& indices) {
    std::vector<T> elements;
    elements.reserve(indices.size());
    for (const std::uint64_t index : indices)
      elements.push_back({static_cast<std::int16_t>(index)});
    return elements;
  }

  std::vector<std::int16_t> classes;
  std::vector<signed char> flags;
  Indices indices;
};

template <class T>
void check_compact(Cube& cube, std::size_t length, int buckets, unsigned seed) {
  const Case<T> given{length, buckets, seed};
  const Cut cut{cube, length, seed};
  Indices expected = given.indices;
  std::erase_if(expected, [&](std::uint64_t index) { return given.flags[index] == 0; });
  const auto flags = cut(given.flags);
  const std::size_t own = flags.size() - std::ranges::count(flags, 0);

  for (const bool rebalance : {false, true}) {
    auto data = given.at(cut(given.indices));
    const std::size_t count = data.size();
    data.resize(length + 1);
    const auto original = data;
    Indices indices(data.size());
    const Kept kept =
        compact(cube, std::span{data}.first(count), flags, data, {indices, rebalance});
    EXPECT_EQ(kept.count, rebalance ? even_share(cube, own) : own);
    EXPECT_EQ(kept.first, cube.exscan(kept.count, std::size_t{0}, std::plus{}));
    EXPECT_EQ(kept.total, expected.size());
    EXPECT_TRUE(std::equal(data.begin() + kept.count, data.end(), original.begin() + kept.count));
    indices.resize(kept.count);
    data.resize(kept.count);
    EXPECT_TRUE(std::ranges::equal(indices, std::span{expected}.subspan(kept.first, kept.count)));
    EXPECT_TRUE(data == given.at(indices));
  }
}

template <class T>
void check_groups(Cube& cube, std::size_t length, int buckets, unsigned seed) {
  const Case<T> given{length, buckets, seed};
  const Cut from{cube, length, seed};
  const Cut to{cube, length, seed / 8 % test::cut_seeds};
  const auto in = given.at(from(given.indices));
  Indices indices = to(given.indices);
  std::vector<T> out(indices.size());

  Indices expected = given.indices;
  std::ranges::stable_sort(expected, {}, [&](std::uint64_t i) { return given.classes[i] != 0; });
  Indices sizes(buckets);
  for (const std::int16_t value : given.classes) ++sizes[value];
  EXPECT_EQ(split(cube, in, from(given.flags), out, {indices}), sizes[0]);
  EXPECT_EQ(indices, to(expected));
  EXPECT_TRUE(out == given.at(indices));

  std::ranges::stable_sort(expected, {}, [&](std::uint64_t i) { return given.classes[i]; });
  EXPECT_EQ(classify(cube, in, from(given.classes), buckets, out, {indices}), sizes);
  EXPECT_EQ(indices, to(expected));
  EXPECT_TRUE(out == given.at(indices));

  auto data = in;
  classify(cube, data, from(given.classes), buckets, data);
  EXPECT_TRUE(data == given.at(from(expected)));
}

using Word = std::array<std::int32_t, 1>;
using Odd = std::array<std::int16_t, 3>;

TEST_P(ArrayPartition, AgreesWithTheSerialAlgorithmsOnAnyBlocks) {
  EXPECT_TRUE(rc::check([&](std::uint8_t length, std::uint8_t buckets, unsigned seed) {
    check_compact<Word>(cube, length, 1 + buckets % 3, seed);
    check_groups<Word>(cube, length, 1 + buckets, seed);
  }));
}

TEST_P(ArrayPartition, TakesLongBlocksManyBucketsAndOddElements) {
  for (const unsigned seed : {0, 1, 11}) {
    check_compact<Odd>(cube, 20'001, 2, seed);
    check_groups<Odd>(cube, 20'001, 3, seed);
    check_groups<Word>(cube, 20'001, 3000, seed);
  }
}

TEST_P(ArrayPartition, ThrowsOnAllRanksAndWritesNothingIfOneCannotStart) {
  const std::size_t slip = cube.rank() == cube.size() - 1 ? 1 : 0;
  const std::vector in{1, 2, 3};
  const std::array flags{true, true, true};
  std::vector out(3, 0);
  Indices indices(3 - slip);
  const auto short_out = std::span{out}.first(3 - slip);
  using test::fails_with;
  for (const bool rebalance : {false, true}) {
    EXPECT_TRUE(fails_with("room for 2 elements but needs 3",
                           [&] { compact(cube, in, flags, short_out, {.rebalance = rebalance}); }));
  }
  EXPECT_TRUE(fails_with("there are 2 flags",
                         [&] { compact(cube, in, std::span{flags}.first(3 - slip), out); }));
  EXPECT_TRUE(fails_with("room for 2 indices", [&] { split(cube, in, flags, out, {indices}); }));
  EXPECT_TRUE(fails_with("elements in all", [&] { split(cube, in, flags, short_out); }));
  EXPECT_TRUE(fails_with("the class of element 1 is not one of the 2 buckets", [&] {
    classify(cube, in, std::vector{0, -static_cast<int>(slip), 1}, 2, out);
  }));
  EXPECT_TRUE(fails_with("more than the limit", [&] { classify(cube, in, in, SIZE_MAX, out); }));
  if (cube.size() > 1) {
    EXPECT_TRUE(fails_with("ranks differ", [&] { classify(cube, in, in, 4 + slip, out); }));
  }
  EXPECT_EQ(out, std::vector(3, 0));
}

}  // namespace
}  // namespace xorcube
