#include <rapidcheck.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <tuple>

#include <xorcube/sight.hpp>

#include "array/blocks.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

XORCUBE_CUBE_SUITE(Sight);

/// The definition, in whole numbers, one cell at a time and trying every ray.
struct Reference {
  struct Step {
    long row;
    long column;

    long squared() const { return row * row + column * column; }
    long length() const { return std::max(std::abs(row), std::abs(column)); }
  };

  std::vector<std::int16_t> heights;
  long columns;
  long observer;
  long eye_height;

  Step step_to(long index) const {
    return {index / columns - observer / columns, index % columns - observer % columns};
  }

  bool on_border(long index) const {
    return index < columns || index + columns >= std::ssize(heights) || (index + 1) % columns < 2;
  }

  Step nearest_ray(long index) const {
    const Step cell = step_to(index);
    if (on_border(index)) return cell;
    const auto miss = [&](Step ray) {
      return std::abs(ray.row * cell.column - ray.column * cell.row);
    };
    std::optional<Step> best;
    for (long end = 0; end < std::ssize(heights); ++end) {
      const Step ray = step_to(end);
      if (!on_border(end) || ray.row * cell.row + ray.column * cell.column <= 0) continue;
      if (!best || std::tuple{miss(ray) * miss(ray) * best->squared(), ray.squared()} <
                       std::tuple{miss(*best) * miss(*best) * ray.squared(), best->squared()}) {
        best = ray;
      }
    }
    return *best;
  }

  long signed_square_of_rise(Step cell) const {
    const long rise =
        heights[observer + cell.row * columns + cell.column] - heights[observer] - eye_height;
    return rise * std::abs(rise);
  }

  bool visible(long index) const {
    const Step cell = step_to(index);
    const Step ray = index == observer ? cell : nearest_ray(index);
    for (long t = 1; t < cell.length(); ++t) {
      const auto along = [&](long end) {
        return std::lround(double(end * t) / double(ray.length()));
      };
      const Step nearer{along(ray.row), along(ray.column)};
      if (signed_square_of_rise(nearer) * cell.squared() >
          signed_square_of_rise(cell) * nearer.squared()) {
        return false;
      }
    }
    return true;
  }
};

void check(Cube& cube, long rows, long columns, unsigned seed) {
  std::minstd_rand random{seed};
  Reference map{std::vector<std::int16_t>(rows * columns), columns,
                static_cast<long>(random() % (rows * columns)), static_cast<long>(random() % 30)};
  for (std::int16_t& height : map.heights) height = static_cast<std::int16_t>(random() % 5);
  std::vector<char> expected(map.heights.size());
  for (long i = 0; i < std::ssize(expected); ++i) expected[i] = map.visible(i) ? 1 : 0;

  const test::Cut cut{cube, expected.size(), seed % test::cut_seeds};
  std::vector<char> visible(cut(expected).size(), 9);
  line_of_sight(cube, cut(map.heights), visible,
                {columns, static_cast<std::uint64_t>(map.observer), double(map.eye_height)});
  EXPECT_EQ(visible, cut(expected)) << rows << " by " << columns << " from " << map.observer;
}

TEST_P(Sight, FollowsTheDefinitionOnAnyMapAndProfile) {
  EXPECT_TRUE(rc::check([&](std::uint8_t rows, std::uint8_t columns, unsigned seed) {
    check(cube, 1 + rows % 19, 1 + columns % 23, seed);
    check(cube, 1, 1 + columns, seed);
  }));
  check(cube, 37, 61, 5);
}

TEST_P(Sight, SeesAllOfAnEvenSlopeAlongADiagonal) {
  std::vector<float> plane;
  for (int row = 0; row < 40; ++row) {
    for (int column = 0; column < 40; ++column)
      plane.push_back(static_cast<float>(7 * (row + column)));
  }
  const test::Cut cut{cube, plane.size(), 1};
  std::vector<char> visible(cut(plane).size());
  line_of_sight(cube, cut(plane), visible, {.columns = 40});
  for (std::size_t i = 0; i < visible.size(); i += 41) EXPECT_EQ(visible[i], 1);
}

TEST_P(Sight, LooksAcrossGaps) {
  const auto heights = test::listed<double>(cube, {{0, std::nan("")}, {}, {2, 2, 4}});
  std::vector<char> visible(heights.size());
  line_of_sight(cube, heights, visible);
  EXPECT_EQ(visible, test::listed<char>(cube, {{1, 0}, {}, {1, 0, 1}}));
  EXPECT_EQ(draw_sight(cube, heights, visible).find("3 of 5 points") != std::string::npos,
            cube.rank() == 0);

  const auto fails = [&](std::string_view cause, const Outlook& outlook) {
    return test::fails_with(cause, [&] { line_of_sight(cube, heights, visible, outlook); });
  };
  EXPECT_TRUE(fails("where the observer stands is nan", {.observer = 1}));
  EXPECT_TRUE(fails("outside the 5 heights", {.observer = 5}));
  EXPECT_TRUE(fails("do not make rows of 2", {.columns = 2}));
  EXPECT_TRUE(fails("not finite", {.height = cube.rank() == 0 ? std::nan("") : 0}));
}

}  // namespace
}  // namespace xorcube
