#include <rapidcheck.h>

#include <cstdint>
#include <limits>
#include <numeric>
#include <span>

#include <xorcube/shift.hpp>

#include "array/blocks.hpp"
#include "array/shift_routes.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

XORCUBE_CUBE_SUITE(ArrayShift);

std::vector<Message> by_offset(std::vector<Message> messages) {
  std::ranges::sort(messages, {}, &Message::offset);
  return messages;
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

  // The way that many ranks take must find the same routes.
  const auto gathered = array::route_shift(cube, in.size(), distance, {});
  const auto near = array::route_shift(cube, in.size(), distance, {}, 0);
  EXPECT_TRUE(by_offset(near.sends) == by_offset(gathered.sends));
  EXPECT_TRUE(by_offset(near.receives) == by_offset(gathered.receives));
}

TEST_P(ArrayShift, RollsAnyBlocksByAnyDistance) {
  EXPECT_TRUE(rc::check([&](std::uint8_t length, std::int64_t distance, unsigned seed) {
    check(cube, length, distance, seed);
    check(cube, length, distance, 0);
  }));
}

TEST_P(ArrayShift, TakesTheExtremes) {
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

TEST_P(ArrayShift, KeepsUnevenBlockSizes) {
  auto data = test::listed<int>(cube, {{0, 1, 2}, {}, {3, 4}});
  cyclic_shift(cube, data, data, -7);
  EXPECT_EQ(data, test::listed<int>(cube, {{2, 3, 4}, {}, {0, 1}}));
}

TEST_P(ArrayShift, ThrowsOnAllRanksIfOneCannotStart) {
  const bool last = cube.rank() == cube.size() - 1;
  std::vector data{1, 2, 3};
  const std::span all{data};
  EXPECT_TRUE(test::fails_with("the output has 2",
                               [&] { cyclic_shift(cube, all, all.first(last ? 2 : 3), 1); }));
  EXPECT_TRUE(test::fails_with("no good", [&] {
    array::route_shift(cube, 3, 1, last ? array::Fault{"no good"} : std::nullopt, 0);
  }));
  if (cube.size() > 1) {
    EXPECT_TRUE(test::fails_with("distances differ, from 1 to 2",
                                 [&] { cyclic_shift(cube, all, all, last ? 2 : 1); }));
  }
  EXPECT_EQ(data, (std::vector{1, 2, 3}));
}

}  // namespace
}  // namespace xorcube
