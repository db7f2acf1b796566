#include <xorcube/select.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "array/sort/sampling.hpp"
#include "arrays.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

using namespace test;
using test::nan;

XORCUBE_CUBE_SUITE(Select);

template <class T>
void check_places(Cube& cube, const std::vector<T>& whole, const Sizes& sizes,
                  const std::vector<std::uint64_t>& places, bool descending = false) {
  const auto block = block_of(cube, whole, sizes);
  const auto sorted = serial_sort(whole, descending);
  std::vector<T> found(places.size());
  if (descending) {
    nth_elements(cube, block, places, found, std::greater{});
  } else {
    nth_elements(cube, block, places, found);
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    const T expected = sorted[places[i]];
    EXPECT_TRUE(found[i] == expected || (std::isnan(found[i]) && std::isnan(expected)))
        << "place " << places[i] << " of " << testing::PrintToString(sizes);
  }
}

std::vector<std::uint64_t> ends_and_middle(std::size_t count) {
  return {count - 1, count / 2, 0, count / 2, count / 9};
}

TEST_P(Select, EveryPattern) {
  const Sizes sizes(cube.size(), 1500);
  for (const auto& [name, keys] : patterns(cube.size(), 1500)) {
    SCOPED_TRACE(name);
    check_places(cube, keys, sizes, ends_and_middle(keys.size()));

    const auto block = block_of(cube, records_of(keys), sizes);
    const auto sorted = serial_sort(records_of(keys));
    EXPECT_EQ(nth_element(cube, block, 0, by_key).key, sorted[0].key);
    const Record third = nth_element(cube, block, keys.size() / 3, {}, &Record::key);
    EXPECT_EQ(third.key, sorted[keys.size() / 3].key);
    EXPECT_EQ(third.key, static_cast<double>(keys.at(third.serial)));
  }
}

TEST_P(Select, EveryWidthAndShape) {
  for (const Sizes& sizes : shapes(cube.size(), 500)) {
    const std::size_t count = total(sizes);
    if (count == 0) continue;
    check_places(cube, random_numbers<std::uint8_t>(count), sizes, ends_and_middle(count));
    check_places(cube, random_numbers<std::int16_t>(count), sizes, ends_and_middle(count), true);
    check_places(cube, random_numbers<float>(count), sizes, ends_and_middle(count), true);
    check_places(cube, random_numbers<double>(count), sizes, ends_and_middle(count));
  }
}

TEST_P(Select, LongArraysAreSiftedAgainAndAgain) {
  const Sizes sizes(cube.size(), 120'000 / cube.size());
  check_places(cube, random_numbers<double>(total(sizes)), sizes, ends_and_middle(total(sizes)),
               true);
}

TEST_P(Select, AllPlacesAtOnce) {
  const Sizes sizes(cube.size(), 300);
  std::vector<std::uint64_t> places(total(sizes));
  std::iota(places.begin(), places.end(), 0);
  check_places(cube, random_numbers<std::int16_t>(places.size()), sizes, places);
}

TEST_P(Select, ASampleThatMisleads) {
  const Sizes sizes(cube.size(), 1000);
  std::vector<std::int64_t> whole(total(sizes));
  std::iota(whole.begin(), whole.end(), 0);
  const sorting::Draw draw{whole.size(), 192, 0};
  for (std::size_t i = 0; i < draw.count(); ++i) whole[draw.position(i)] += 1'000'000;
  check_places(cube, whole, sizes, {whole.size() / 2});
  check_places(cube, whole, sizes, ends_and_middle(whole.size()));
}

TEST_P(Select, QuantilesLieBetweenNeighbours) {
  Sizes sizes(cube.size());
  sizes.front() += 2;
  sizes.back() += 3;
  const auto of = [&](const std::vector<double>& whole, const std::vector<double>& fractions) {
    return quantiles(cube, block_of(cube, whole, sizes), fractions);
  };
  EXPECT_EQ(of({8, 1, 4, 2, 16}, {0.5, 0, 1, 0.125, 0.9375}),
            (std::vector<double>{4, 1, 16, 1.5, 14}));
  EXPECT_EQ(of({-infinity, 1, 2, infinity, infinity}, {0, 0.1, 0.5, 0.7, 0.9}),
            (std::vector{-infinity, -infinity, 2.0, infinity, infinity}));
  EXPECT_TRUE(std::isnan(of({1, 2, 3, 4, -nan}, {0})[0]));
  EXPECT_EQ(median(cube, std::array<std::int8_t, 2>{-128, 127}), -0.5);
}

TEST_P(Select, BadArgumentsFailOnAllRanks) {
  const std::vector block{1, 2};
  EXPECT_TRUE(
      fails_with("there is no element", [&] { return nth_element(cube, block, 2 * cube.size()); }));
  EXPECT_TRUE(fails_with("not in [0, 1]", [&] { return quantile(cube, block, 1.5); }));
  EXPECT_TRUE(fails_with("empty array", [&] { return median(cube, std::vector<int>{}); }));
  if (cube.size() == 1) return;
  EXPECT_TRUE(fails_with("differ", [&] { return nth_element(cube, block, cube.rank()); }));
}

}  // namespace
}  // namespace xorcube
