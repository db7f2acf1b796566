#include <rapidcheck.h>

#include <cstdint>
#include <limits>
#include <numeric>
#include <span>

#include <xorcube/redistribute.hpp>

#include "array/blocks.hpp"
#include "array/survey.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

XORCUBE_CUBE_SUITE(ArrayMove);

/// The way that many ranks take must find the same routes.
void compare_surveys(Cube& cube, const array::Move& move) {
  const auto routes = [&](int gather_limit) {
    const auto [from, to, rotation] = array::survey(cube, move, gather_limit);
    return find_routes(cube.rank(), 1, from, to, rotation);
  };
  const Routes gathered = routes(cube.size());
  const Routes near = routes(0);
  EXPECT_TRUE(near.sends == gathered.sends);
  EXPECT_TRUE(near.receives == gathered.receives);
}

void check(Cube& cube, int length, std::int64_t distance, unsigned seed) {
  std::vector<int> whole(length);
  std::iota(whole.begin(), whole.end(), 0);
  std::vector<int> rolled(length);
  for (const int i : whole) rolled[(i + distance % length + length) % length] = i;

  const test::Cut cut{cube, whole.size(), seed};
  auto in = cut(whole);
  std::vector<int> out(in.size());
  cyclic_shift(cube, in, out, distance);
  EXPECT_EQ(out, cut(rolled));
  cyclic_shift(cube, in, in, distance);
  EXPECT_EQ(in, out);
  compare_surveys(cube, {"", in.size(), in.size(), distance});
}

TEST_P(ArrayMove, RedistributesToAnyBlocks) {
  EXPECT_TRUE(rc::check([&](std::uint8_t length, unsigned from_seed, unsigned to_seed) {
    std::vector<int> whole(length);
    std::iota(whole.begin(), whole.end(), 0);
    auto in = test::Cut{cube, length, from_seed % test::cut_seeds}(whole);
    const auto expected = test::Cut{cube, length, to_seed % test::cut_seeds}(whole);
    std::vector<int> out(expected.size());
    redistribute(cube, in, out);
    EXPECT_EQ(out, expected);
    compare_surveys(cube, {"", in.size(), out.size()});

    const std::size_t count = in.size();
    in.resize(count + out.size() + 1);
    redistribute(cube, std::span{in}.first(count), std::span{in}.subspan(1, out.size()));
    EXPECT_TRUE(std::ranges::equal(std::span{in}.subspan(1, out.size()), expected));
  }));
}

TEST_P(ArrayMove, SharesEvenly) {
  EXPECT_EQ(even_share(cube, cube.rank() == 0 ? 2 * cube.size() + 1 : 0), cube.rank() == 0 ? 3 : 2);
}

TEST_P(ArrayMove, RollsAnyBlocksByAnyDistance) {
  EXPECT_TRUE(rc::check([&](std::uint8_t length, std::int64_t distance, unsigned seed) {
    check(cube, length, distance, seed);
    check(cube, length, distance, 0);
  }));
}

TEST_P(ArrayMove, TakesTheExtremes) {
  using Limits = std::numeric_limits<std::int64_t>;
  for (unsigned seed = 0; seed < 4; ++seed) {
    check(cube, 0, 3, seed);
    check(cube, 10, 5, seed);
    check(cube, 10, 0, seed);
    check(cube, 11, Limits::min(), seed);
    check(cube, 11, Limits::max(), seed);
    check(cube, 100'000, 33'333, seed);
  }
}

TEST_P(ArrayMove, KeepsUnevenBlockSizes) {
  auto data = test::listed<int>(cube, {{0, 1, 2}, {}, {3, 4}});
  cyclic_shift(cube, data, data, -7);
  EXPECT_EQ(data, test::listed<int>(cube, {{2, 3, 4}, {}, {0, 1}}));
}

TEST_P(ArrayMove, ThrowsOnAllRanksIfOneCannotStart) {
  const bool last = cube.rank() == cube.size() - 1;
  std::vector data{1, 2, 3};
  const std::span all{data};
  EXPECT_TRUE(test::fails_with("the output has 2",
                               [&] { cyclic_shift(cube, all, all.first(last ? 2 : 3), 1); }));
  EXPECT_TRUE(test::fails_with("no good", [&] {
    array::survey(cube, {"", 3, 3, 1, last ? array::Fault{"no good"} : std::nullopt}, 0);
  }));
  EXPECT_TRUE(test::fails_with("elements in all, but the output has",
                               [&] { redistribute(cube, all, all.first(last ? 2 : 3)); }));
  if (cube.size() > 1) {
    EXPECT_TRUE(test::fails_with("distances differ, from 1 to 2",
                                 [&] { cyclic_shift(cube, all, all, last ? 2 : 1); }));
  }
  EXPECT_EQ(data, (std::vector{1, 2, 3}));
}

}  // namespace
}  // namespace xorcube
