#include <xorcube/normal.hpp>

#include <algorithm>
#include <numeric>
#include <set>

#include "mesh/references.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"
#include "topology/cycles.hpp"

namespace {
std::set<int> destinations;
}

// NOLINTNEXTLINE(readability-identifier-naming)
int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  destinations.insert(dest);
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

namespace xorcube {
namespace {

using test::fails_with;
using Words = std::vector<std::uint64_t>;

XORCUBE_CUBE_SUITE(Normal);

/// Any wrong operand, order, corner or dimension changes the result.
constexpr auto scramble = [](std::uint64_t low, std::uint64_t high, Meeting at) {
  return (low * 0x9e3779b97f4a7c15 + (high ^ high >> 29)) * (2 * at.corner + 3) + at.dimension;
};

/// It would go wrong on parts of the blocks, or if `out` were one of them.
constexpr auto scramble_reversed = [](std::span<const std::uint64_t> low,
                                      std::span<const std::uint64_t> high,
                                      std::span<std::uint64_t> out, Meeting at) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[out.size() - 1 - i] = scramble(low[i], high[i], at);
  }
};

void check(Cube& cube, const NormalPass& pass, std::size_t count, bool in_place) {
  const auto block_of = [&](int rank) {
    Words block(count);
    std::iota(block.begin(), block.end(), 1'000'003 * rank);
    return block;
  };
  const auto expected =
      test::serial_pass(pass, block_of, [&](const Words& low, const Words& high, Meeting at) {
        Words out(count);
        scramble_reversed(low, high, out, at);
        if (!pass.whole_blocks) std::ranges::reverse(out);
        return out;
      });

  Words in = block_of(cube.rank());
  Words apart(count);
  Words& out = in_place ? in : apart;
  const NormalOptions options{pass.dimensions, pass.on_cycles};
  const auto run = [&](auto step) {
    pass.descends ? descend(cube, in, out, step, options) : ascend(cube, in, out, step, options);
  };
  pass.whole_blocks ? run(scramble_reversed) : run(scramble);
  EXPECT_TRUE(out == *expected[cube.rank()]) << count << " elements, in place: " << in_place;
}

TEST_P(Normal, MatchesTheSerialPassInEveryForm) {
  for (int form = 0; form < 16; ++form) {
    const auto has = [form](int bit) { return (form >> bit) % 2 != 0; };
    SCOPED_TRACE(form);
    for (const std::size_t count : {0, 1, 37, 5000}) {
      check(cube, {cube.size(), has(0), count == 37 ? 0b1101U : ~0U, has(1), has(2)}, count,
            has(3));
    }
  }
}

TEST_P(Normal, StreamsBlocksLongerThanSharedMemory) {
  if (cube.size() > 4) GTEST_SKIP();
  for (const bool on_cycles : {false, true}) {
    check(cube, {.ranks = cube.size(), .on_cycles = on_cycles}, 100'001, true);
  }
}

TEST_P(Normal, AnAllreduceHasTheBitsOfTheBuiltInOne) {
  const double x = 1.0 / (3 + cube.rank());
  const auto add = [](double low, double high, Meeting) { return low + high; };
  EXPECT_EQ(ascend(cube, x, add), cube.allreduce(x, std::plus{}));
  EXPECT_EQ(descend(cube, 1.0, add), cube.size());
}

TEST_P(Normal, AScanIsRightOnAnyNumberOfRanks) {
  using Sums = std::pair<int, int>;  // up to this rank, and of its whole sub-cube
  const auto step = [](Sums low, Sums high, Meeting at) {
    return Sums{at.is_high() ? low.second + high.first : low.first, low.second + high.second};
  };
  const int x = cube.rank() + 1;
  EXPECT_EQ(ascend(cube, Sums{x, x}, step).first, x * (x + 1) / 2);
}

TEST_P(Normal, TakesItsTurnAfterRequestsAndAnOverlappingOutput) {
  Words pending(20'000, 1);
  Request request = cube.iallreduce(pending, pending, std::plus{});
  Words data{1, 2, 3, 0};
  ascend(cube, std::span{data}.first(3), std::span{data}.last(3),
         [](std::uint64_t low, std::uint64_t high, Meeting) { return low + high; });
  EXPECT_TRUE(request.test());
  const std::uint64_t p = cube.size();
  EXPECT_EQ(data, (Words{1, p, 2 * p, 3 * p}));
}

TEST_P(Normal, RefusesAnOutputOfAnotherLength) {
  Words in(3);
  Words out(4);
  EXPECT_TRUE(fails_with("the output has 4 elements", [&] { descend(cube, in, out, scramble); }));
  check(cube, {cube.size()}, 3, false);
}

TEST_P(Normal, IsComparedAcrossRanksOnRequest) {
  if (cube.size() == 1) GTEST_SKIP();
  Cube checked{MPI_COMM_WORLD, {.transport = GetParam(), .check = true}};
  const bool odd = cube.rank() == 1;
  Words data(1);
  EXPECT_TRUE(fails_with("rank 0 has ascend, and rank 1 has descend", [&] {
    odd ? descend(checked, data, data, scramble) : ascend(checked, data, data, scramble);
  }));
  EXPECT_TRUE(fails_with("ascend: ranks 0 and 1 differ in the arguments",
                         [&] { ascend(checked, data, data, scramble, {.on_cycles = odd}); }));
  check(checked, {cube.size()}, 3, false);
}

TEST(Cycles, CarryAnyPassOverTheirOwnEdges) {
  for (const Transport transport : {Transport::shm, Transport::mpi}) {
    Cube cube{MPI_COMM_WORLD, {.transport = transport}};
    destinations.clear();
    for (const bool descends : {false, true}) {
      check(cube, {cube.size(), descends, ~0U, descends, true}, 50, descends);
    }
    if (transport != Transport::mpi || !is_power_of_two(cube.size())) continue;
    const CubeConnectedCycles cycles{cube.dimensions()};
    for (int peer = 0; peer < cube.size(); ++peer) {
      EXPECT_EQ(destinations.contains(peer), cycles.is_edge(cube.rank(), peer)) << peer;
    }
  }
}

}  // namespace
}  // namespace xorcube
