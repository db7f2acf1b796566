// Requests, sub-cubes, threads and lifetimes: how a cube lives inside a program.
#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <thread>
#include <vector>

#include "support/allocations.hpp"
#include "support/collective_check.hpp"
#include "support/cube_test.hpp"

namespace xorcube {
namespace {

XORCUBE_CUBE_SUITE(Guest);

int sum_below(int n) { return n * (n - 1) / 2; }

TEST_P(Guest, SeveralRequestsMayBeInFlightAndBeWaitedForInAnyOrder) {
  std::vector<std::vector<int>> data;
  std::vector<Request> requests;
  data.reserve(6);
  for (int i = 0; i < 6; ++i) {
    data.emplace_back(i % 2 == 0 ? 3 : 90'000, cube.rank());
    // The operator and the initial value are gone by the time that they are used.
    const auto add_more = [extra = std::vector{i}](int a, int b) { return a + b + extra[0]; };
    requests.push_back(cube.iexscan(data.back(), data.back(), 100 * i, add_more));
  }
  if (cube.rank() % 2 == 0) std::ranges::reverse(requests);
  while (!requests[2].test()) std::this_thread::yield();
  EXPECT_EQ(cube.allreduce(1, std::plus{}), cube.size());
  requests.clear();
  for (int i = 0; i < 6; ++i) {
    EXPECT_EQ(data[i].back(), 100 * i + sum_below(cube.rank()) + i * cube.rank());
  }
}

TEST_P(Guest, AWaitOnOneCubeAdvancesTheOthers) {
  Cube other{MPI_COMM_WORLD, {.transport = GetParam()}};
  std::vector<int> data(200'000, 1);
  Request request = other.iallreduce(data, data, std::plus{});
  if (cube.rank() % 2 == 0) request.wait();
  cube.barrier();
  request.wait();
  EXPECT_EQ(data.back(), cube.size());
}

TEST_P(Guest, ARequestKeepsItsCubeAlive) {
  std::array data{cube.rank()};
  Request request = cube.split(0).iallreduce(data, data, std::plus{});
  request.wait();
  EXPECT_EQ(data[0], sum_below(cube.size()));
}

TEST_P(Guest, ThreadsMayUseDifferentCubes) {
  std::array cubes{cube.split(0), cube.split(0)};
  std::atomic<int> wrong = 0;
  const auto work = [&](Cube& own) {
    for (int i = 0; i < 20; ++i) {
      if (!test::gives_serial_result(own, {.count = 100, .blocking = i % 2 == 0})) ++wrong;
    }
  };
  std::thread second{work, std::ref(cubes[1])};
  work(cubes[0]);
  second.join();
  EXPECT_EQ(wrong, 0);
}

TEST_P(Guest, TheProgramsOwnMessagesMoveAndAreNeverMixedUp) {
  int received = -1;
  const int sent = 42;
  MPI_Request request = MPI_REQUEST_NULL;
  if (cube.rank() == 0 && cube.size() > 1) {
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  }
  cube.barrier();
  if (cube.rank() == 1) MPI_Ssend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  cube.barrier();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, cube.rank() == 0 && cube.size() > 1 ? sent : -1);
}

TEST_P(Guest, SubcubesKeepRankOrder) {
  const unsigned mask = 0b101;
  Cube part = cube.subcube(mask);
  std::vector<int> expected;
  for (int rank = 0; rank < cube.size(); ++rank) {
    if (((rank ^ cube.rank()) & ~mask) == 0) expected.push_back(rank);
  }
  std::vector<int> members(part.size());
  part.allgather(std::array{cube.rank()}, members);
  EXPECT_EQ(members, expected);
  EXPECT_EQ(part.settings().transport, GetParam());

  EXPECT_EQ(cube.split(0, -cube.rank()).rank(), cube.size() - 1 - cube.rank());
  Cube local = cube.by_locality();
  EXPECT_EQ(local.allreduce(cube.rank(), std::plus{}), sum_below(cube.size()));
}

TEST_P(Guest, ARepeatedCallAllocatesNothing) {
  std::vector<double> data(5000);
  const std::vector<std::size_t> counts(cube.size(), 2);
  const auto calls = [&] {
    cube.allreduce(data, data, std::plus{});
    cube.broadcast(data, Root{0}, {"two-tree"});
    cube.allgatherv(std::span{data}.last(2), std::span{data}.first(2 * counts.size()), counts);
    (void)cube.exscan(1.0, 0.0, max);
  };
  calls();
  const std::size_t before = test::allocations();
  for (int i = 0; i < 5; ++i) calls();
  EXPECT_EQ(test::allocations(), before);
}

TEST_P(Guest, MoreShapesThanThePlanCacheHoldsStayRight) {
  std::vector<int> data;
  for (int count = 1; count < 600; ++count) {
    data.assign(count, cube.rank());
    cube.shift(data, data, 1);
    ASSERT_EQ(data.back(), (cube.rank() + cube.size() - 1) % cube.size());
  }
}

TEST_P(Guest, DestroyingACubeWaitsForNoOtherRank) {
  std::optional<Cube> doomed{cube.split(0)};
  if (cube.rank() == 0) doomed.reset();
  cube.barrier();
  doomed.reset();
  EXPECT_EQ(cube.allreduce(1, std::plus{}), cube.size());
}

TEST_P(Guest, PastItsBudgetAProcessUsesMpiUntilCubesAreDropped) {
  if (GetParam() != Transport::shm || cube.size() == 1) return;
  std::vector<Cube> cubes;
  do {
    cubes.emplace_back(MPI_COMM_WORLD);
  } while (cubes.back().transport(0, 1) == Transport::shm && cubes.size() < 100);
  EXPECT_GE(cubes.size(), 16U);
  EXPECT_LT(cubes.size(), 100U);
  EXPECT_EQ(cubes.back().allreduce(1, std::plus{}), cube.size());
  cubes.clear();
  EXPECT_EQ(Cube{MPI_COMM_WORLD}.transport(0, 1), Transport::shm);
}

}  // namespace
}  // namespace xorcube
