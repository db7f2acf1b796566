#include <xorcube/mesh.hpp>

#include <numeric>
#include <random>

#include <xorcube/halo.hpp>
#include <xorcube/normal.hpp>
#include <xorcube/sort.hpp>

#include "mesh/references.hpp"
#include "support/allocations.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

using test::fails_with;

XORCUBE_CUBE_SUITE(Meshes);

std::vector<Embedding> embeddings(int ranks) {
  const std::vector<int> two = balanced_sides(ranks, 2);
  return {Embedding::ring(ranks), Embedding::mesh(two), Embedding::torus({two[1], two[0]}),
          Embedding::torus(balanced_sides(ranks, 3)), Embedding{{{two[0], true}, {two[1], false}}}};
}

TEST_P(Meshes, ShiftAnyDistanceDirectlyOrOnALine) {
  for (const Embedding& embedding : embeddings(cube.size())) {
    Mesh mesh{cube, embedding};
    for (int axis = 0; axis < mesh.axes(); ++axis) {
      for (const std::int64_t distance : {1L, -1L, 0L, 2L, -(1L << 40)}) {
        const std::optional<int> source = mesh.neighbour(axis, -distance);
        EXPECT_EQ(mesh.shift(cube.rank(), axis, distance), source);
        EXPECT_EQ(mesh.shift(cube.rank(), axis, distance, {.on_line = true}), source);
      }
      const int source = mesh.neighbour(axis, -1).value_or(-1);
      const std::vector<int> in(3000 * (cube.rank() + 1), cube.rank());
      std::vector<int> out(3000 * (source + 1));
      EXPECT_EQ(mesh.shift(in, out, axis, 1), source >= 0);
      EXPECT_EQ(std::ranges::count(out, source), std::ssize(out));
    }
  }
}

TEST_P(Meshes, StepToAllNeighboursDirectlyOrOnALine) {
  for (const Embedding& embedding : embeddings(cube.size())) {
    Mesh mesh{cube, embedding};
    for (const bool on_line : {false, true}) {
      std::vector<int> data(200 * static_cast<std::size_t>(mesh.axes()));
      std::iota(data.begin(), data.end(), 1000 * cube.rank());
      std::vector<int> expected = data;
      for (int i = 0; i < std::ssize(data); ++i) {
        const int way = i % 200 < 100 ? -1 : 1;
        if (const auto peer = mesh.neighbour(i / 200, way))
          expected[i] = 1000 * *peer + i - 100 * way;
      }
      mesh.neighbour_alltoall(data, data, {on_line});
      EXPECT_EQ(data, expected);
    }
  }
}

TEST_P(Meshes, HaveRowsAndColumnsInTheOrderOfTheirCoordinates) {
  Mesh mesh{cube, Embedding::torus(balanced_sides(cube.size(), 2))};
  for (const int axis : {0, 1}) {
    Cube line = axis == 0 ? mesh.column() : mesh.row();
    ASSERT_EQ(line.size(), mesh.side(axis));
    std::vector<int> ranks(line.size());
    line.allgather(std::array{cube.rank()}, ranks);
    for (int i = 0; i < line.size(); ++i) {
      EXPECT_EQ(ranks[i], mesh.neighbour(axis, i - mesh.coordinate(axis)));
    }
  }
  EXPECT_EQ(mesh.subcube({1, 0}).rank(), mesh.coordinate(1) * mesh.side(0) + mesh.coordinate(0));
}

TEST_P(Meshes, SortAlongTheSnake) {
  Mesh mesh{cube, Embedding::mesh(balanced_sides(cube.size(), 2))};
  Cube snake = mesh.snake();
  std::vector<int> keys(10);
  for (int i = 0; i < 10; ++i) keys[i] = (9 - i) * cube.size() + cube.rank();
  sort(snake, keys, {.algorithm = "odd-even"});
  for (int i = 0; i < 10; ++i) {
    EXPECT_EQ(keys[i], 10 * mesh.embedding().snake_position(cube.rank()) + i);
  }
}

void check_exchange(Mesh& mesh, const HaloShape& shape) {
  std::vector<std::size_t> extents;
  std::vector<std::size_t> widths;
  for (int axis = 0; axis < mesh.axes(); ++axis) {
    extents.push_back(shape.axes[axis].extent_at(mesh.coordinate(axis)));
    widths.push_back(shape.axes[axis].width);
  }
  Halo halo{mesh, extents, widths, shape.corners ? Stencil::box : Stencil::star};
  const int rank = mesh.cube().rank();
  const auto run = [&]<class T>(T /*element*/) {
    const auto value = [](test::Cell cell) {
      return static_cast<T>(cell.second * 17 + cell.first);
    };
    std::vector<T> data(halo.size());
    std::vector<T> expected(test::padded_size(shape, rank));
    for (std::size_t i = 0; i < data.size(); ++i) {
      data[i] = value({rank, i});
      expected[i] = value(test::source_of(shape, {rank, i}));
    }
    halo.exchange(data);
    EXPECT_TRUE(data == expected) << sizeof(T) << "-byte elements";
  };
  run(std::uint8_t{});
  run(double{});
}

TEST_P(Meshes, FillHalosOfAnyShape) {
  std::mt19937 random{1};
  for (const Embedding& embedding : embeddings(cube.size())) {
    Mesh mesh{cube, embedding};
    for (int trial = 0; trial < 6; ++trial) {
      HaloShape shape{embedding, {}, trial % 2 == 0};
      for (int axis = 0; axis < mesh.axes(); ++axis) {
        auto& [starts, width] = shape.axes.emplace_back();
        const bool is_last = axis == mesh.axes() - 1;
        width = random() % (is_last ? 11 : 4);
        starts.push_back(0);
        for (int i = 0; i < mesh.side(axis); ++i) {
          starts.push_back(starts.back() + random() % (is_last && trial < 2 ? 600 : 6));
        }
      }
      SCOPED_TRACE(trial);
      check_exchange(mesh, shape);
    }
  }
}

TEST_P(Meshes, FillHalosLongerThanSharedMemory) {
  if (cube.size() > 4) GTEST_SKIP();
  Mesh mesh{cube, Embedding::ring(cube.size())};
  HaloShape shape{mesh.embedding(), {{{}, 40'000}}};
  for (int i = 0; i <= cube.size(); ++i) shape.axes[0].starts.push_back(std::size_t{41'000} * i);
  check_exchange(mesh, shape);
}

TEST_P(Meshes, IndexABlockFromItsOwnFirstCell) {
  Mesh mesh{cube, Embedding::torus(balanced_sides(cube.size(), 2))};
  Halo halo{mesh, mesh.share_of({30, 17}), 2};
  const auto value = [&](std::ptrdiff_t i, std::ptrdiff_t j) {
    return (halo.start(0) + i + 30) % 30 * 100 + (halo.start(1) + j + 17) % 17;
  };
  std::vector<std::ptrdiff_t> u(halo.size());
  for (int i = 0; i < halo.extent(0); ++i) {
    for (int j = 0; j < halo.extent(1); ++j) u[halo.index(i, j)] = value(i, j);
  }
  Request request = halo.iexchange(u);
  cube.barrier();
  request.wait();
  for (int i = -2; i < halo.extent(0) + 2; ++i) {
    for (int j = -2; j < halo.extent(1) + 2; ++j) EXPECT_EQ(u[halo.index(i, j)], value(i, j));
  }
  EXPECT_EQ(halo.stride(0), halo.extent(1) + 4);
}

TEST_P(Meshes, OutliveTheirCubeAndRepeatWithoutAllocating) {
  std::optional<Cube> part = cube.split(0);
  Mesh mesh{*part, Embedding::torus(balanced_sides(cube.size(), 2))};
  part.reset();
  Halo halo{mesh, {40, 400}, 2};
  std::vector<double> data(halo.size());
  std::size_t before = 0;
  for (int call = 0; call < 4; ++call) {
    if (call == 1) before = test::allocations();
    halo.exchange(data);
    mesh.shift(data, data, 0, 1);
    mesh.neighbour_alltoall(data, data);
    ascend(mesh.cube(), data, data, [](double low, double high, Meeting) { return low + high; });
  }
  EXPECT_EQ(test::allocations(), before);
}

TEST_P(Meshes, RefuseBadArgumentsOnAllRanks) {
  const int p = cube.size();
  const bool odd = cube.rank() == p - 1;
  EXPECT_TRUE(fails_with("points, but there are", [&] { Mesh{cube, Embedding::ring(p + 1)}; }));
  Mesh mesh{cube, Embedding::mesh({p, 1})};
  std::vector<int> data(5);
  EXPECT_TRUE(fails_with("no axis 2", [&] { mesh.shift(data, data, 2, 1); }));
  EXPECT_TRUE(fails_with("among 4 neighbours", [&] { mesh.neighbour_alltoall(data, data); }));
  EXPECT_TRUE(fails_with("named twice", [&] { mesh.subcube({0, odd ? 0 : 1}); }));
  EXPECT_TRUE(fails_with("no axis 2", [&] { mesh.subcube({odd ? 2 : 1}); }));
  EXPECT_TRUE(fails_with("no axis -1", [&] { Halo{mesh, {3, 3}}.extent(-1); }));
  EXPECT_TRUE(fails_with("1 extents", [&] { Halo{mesh, std::vector<std::size_t>(odd ? 1 : 2)}; }));
  EXPECT_TRUE(fails_with("too large", [&] { Halo{mesh, {3, 3}, odd ? ~std::size_t{0} : 1}; }));
  EXPECT_TRUE(fails_with("has 5 elements, but needs 25", [&] {
    Halo{mesh, {3, 3}}.exchange(data);
  }));
  if (p > 1) {
    EXPECT_TRUE(fails_with("differ in its sides", [&] { Mesh{cube, Embedding{{{p, odd}}}}; }));
    EXPECT_TRUE(fails_with("differ in the axes", [&] { odd ? mesh.row() : mesh.column(); }));
    EXPECT_TRUE(fails_with("differ in the widths", [&] { Halo{mesh, {3, 3}, odd ? 2U : 1U}; }));
    EXPECT_TRUE(fails_with("axis 1 have extents 3 and 4", [&] { Halo{mesh, {3, odd ? 4U : 3U}}; }));
  }
  EXPECT_EQ(cube.allreduce(1, std::plus{}), p);
}

}  // namespace
}  // namespace xorcube
