#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <set>

#include <xorcube/embedding.hpp>

#include "support/error_message.hpp"
#include "topology/bits.hpp"
#include "topology/cycles.hpp"

namespace xorcube {
namespace {

using test::fails_with;
using testing::ElementsAre;
using EdgeSet = std::set<std::pair<int, int>>;

template <class Network>
EdgeSet edges_of(const Network& network) {
  const auto edges = network.edges();
  return {edges.begin(), edges.end()};
}

bool leads(const std::vector<int>& path, int from, int to, const EdgeSet& edges) {
  const auto jumps = [&](int a, int b) { return !edges.contains(std::minmax(a, b)); };
  return path.front() == from && path.back() == to &&
         std::ranges::adjacent_find(path, jumps) == path.end();
}

TEST(GrayCode, OfAnyLengthClosesAsTightlyAsACubeAllows) {
  for (int count = 2; count <= 600; ++count) {
    std::vector<int> words = gray_cycle(count);
    for (int i = 1; i < count; ++i) ASSERT_TRUE(is_cube_edge(words[i - 1], words[i])) << count;
    EXPECT_EQ(std::popcount(static_cast<unsigned>(words.front() ^ words.back())), 1 + count % 2);
    int crossings = 0;
    for (int i = 1; i < count; ++i) crossings += words[i - 1] / 32 != words[i] / 32 ? 1 : 0;
    EXPECT_LE(crossings, 2 * ceil_div(count, 32)) << count;
    std::ranges::sort(words);
    for (int i = 0; i < count; ++i) ASSERT_EQ(words[i], i);
  }
  EXPECT_THAT(gray_cycle(8), ElementsAre(0, 1, 3, 2, 6, 7, 5, 4));
}

TEST(Embedding, ReportsItsDilation) {
  EXPECT_EQ(Embedding::ring(1).dilation(), 0);
  EXPECT_EQ(Embedding::torus({8, 2, 1, 4}).dilation(), 1);
  EXPECT_EQ(Embedding::mesh({4, 7, 2}).dilation(), 1);
  EXPECT_EQ(Embedding::torus({4, 6}).dilation(), 1);
  EXPECT_EQ(Embedding::torus({4, 7}).dilation(), 2);
  EXPECT_EQ(Embedding::mesh({12, 12}).dilation(), 3);
}

TEST(Embedding, CountsEachEdgeOnce) {
  EXPECT_EQ(Embedding::mesh({5, 3}).edges().size(), 5U * 2 + 3 * 4);
  EXPECT_EQ(Embedding::torus({5, 3}).edges().size(), 30U);
  EXPECT_EQ(Embedding::torus({2, 1, 2}).edges().size(), 4U);
}

TEST(Embedding, SnakesThroughTheRows) {
  const Embedding mesh = Embedding::mesh({2, 3});
  std::vector<int> columns;
  columns.reserve(6);
  for (int i = 0; i < 6; ++i) columns.push_back(mesh.coordinate(mesh.rank_on_snake(i), 1));
  EXPECT_THAT(columns, ElementsAre(0, 1, 2, 2, 1, 0));
}

TEST(Embedding, OfAnySidesIsConsistent) {
  EXPECT_TRUE(rc::check([] {
    std::vector<Embedding::Axis> axes(*rc::gen::inRange(1, 5));
    for (auto& axis : axes) {
      axis = {*rc::gen::resize(100, rc::gen::inRange(1, 8)), *rc::gen::arbitrary<bool>()};
    }
    const Embedding grid{axes};
    const EdgeSet edges = edges_of(grid);
    const int target = *rc::gen::inRange(0, grid.size());
    std::vector<int> snake;
    for (int rank = 0; rank < grid.size(); ++rank) {
      RC_ASSERT(grid.rank_at(grid.coordinates(rank)) == rank);
      RC_ASSERT(grid.rank_on_snake(grid.snake_position(rank)) == rank);
      snake.push_back(grid.rank_on_snake(rank));

      int hops = 0;
      for (int axis = 0; axis < grid.axes(); ++axis) {
        const int apart = std::abs(grid.coordinate(rank, axis) - grid.coordinate(target, axis));
        hops += grid.periodic(axis) ? std::min(apart, grid.side(axis) - apart) : apart;
      }
      const std::vector<int> path = grid.route(rank, target);
      RC_ASSERT(leads(path, rank, target, edges) && std::ssize(path) == hops + 1);
    }
    RC_ASSERT(leads(snake, snake.front(), snake.back(), edges));
  }));
}

TEST(Embedding, HasNeighboursAtAnyDistance) {
  const Embedding grid{{{3, true}, {4, false}}};
  const int rank = grid.rank_at({0, 1});
  constexpr auto far = std::numeric_limits<std::int64_t>::min();
  EXPECT_EQ(grid.neighbour(rank, 0, -7), grid.rank_at({2, 1}));
  EXPECT_EQ(grid.neighbour(rank, 0, far), grid.rank_at({1, 1}));
  EXPECT_EQ(grid.neighbour(rank, 1, 2), grid.rank_at({0, 3}));
  EXPECT_EQ(grid.neighbour(rank, 1, 3), std::nullopt);
  EXPECT_EQ(grid.neighbour(rank, 1, far), std::nullopt);
}

TEST(Embedding, RefusesWhatDoesNotExist) {
  const Embedding grid = Embedding::mesh({2, 3});
  EXPECT_TRUE(fails_with("at least one axis", [] { Embedding::mesh({}); }));
  EXPECT_TRUE(fails_with("a side of 0", [] { Embedding::mesh({3, 0}); }));
  EXPECT_TRUE(fails_with("more than", [] { Embedding::mesh({1 << 20, 1 << 20}); }));
  EXPECT_TRUE(fails_with("no axis 2", [&] { grid.side(2); }));
  EXPECT_TRUE(fails_with("no rank 6", [&] { grid.coordinates(6); }));
  EXPECT_TRUE(fails_with("no coordinate 3", [&] { grid.rank_at({0, 3}); }));
  EXPECT_TRUE(fails_with("2 axes", [&] { grid.rank_at({0}); }));
}

TEST(BalancedSides, AreAsEqualAsTheyCanBe) {
  EXPECT_THAT(balanced_sides(1, 2), ElementsAre(1, 1));
  EXPECT_THAT(balanced_sides(13, 2), ElementsAre(13, 1));
  EXPECT_THAT(balanced_sides(72, 2), ElementsAre(9, 8));
  EXPECT_THAT(balanced_sides(128, 3), ElementsAre(8, 4, 4));
  EXPECT_THAT(balanced_sides(720'720, 4), ElementsAre(33, 30, 28, 26));
  EXPECT_TRUE(fails_with("cannot form", [] { balanced_sides(4, 0); }));
}

TEST(CubeConnectedCycles, AreAConnectedSubgraphOfDegreeThree) {
  for (int dimensions = 0; dimensions <= 9; ++dimensions) {
    const CubeConnectedCycles cycles{dimensions};
    const EdgeSet edges = edges_of(cycles);
    for (int a = 0; a < cycles.size(); ++a) {
      int degree = 0;
      for (int b = 0; b < cycles.size(); ++b) {
        ASSERT_EQ(cycles.is_edge(a, b), edges.contains(std::minmax(a, b)));
        degree += cycles.is_edge(a, b) ? 1 : 0;
      }
      EXPECT_LE(degree, 3);
      EXPECT_TRUE(leads(cycles.route(a, 5 % cycles.size()), a, 5 % cycles.size(), edges));
    }
  }
  EXPECT_EQ(CubeConnectedCycles{5}.cycle_length(), 4);
  EXPECT_EQ(CubeConnectedCycles{5}.edges().size(), 32U + 12);
}

}  // namespace
}  // namespace xorcube
