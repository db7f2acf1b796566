// What happens when ranks pass arguments that make no sense, or that do not agree.
#include <array>
#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <vector>

#include <xorcube/together.hpp>

#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

using test::fails_with;

XORCUBE_CUBE_SUITE(Errors);

void expect_usable(Cube& cube) { EXPECT_EQ(cube.allreduce(1, std::plus{}), cube.size()); }
bool is_last(const Cube& cube) { return cube.rank() == cube.size() - 1; }

template <class Init>
constexpr bool takes_as_init = requires(Cube cube, Init init) { cube.exscan(1.5, init, max); };
static_assert(takes_as_init<double> && !takes_as_init<int> && !takes_as_init<float>);

template <class Range>
constexpr bool starts_on = requires(Cube cube) { cube.ibroadcast(std::declval<Range>(), Root{}); };
static_assert(starts_on<std::vector<int>&> && starts_on<std::span<int>> &&
              !starts_on<std::vector<int>>);

TEST_P(Errors, ArgumentsThatAllRanksGetWrongLeaveTheCubeUsable) {
  std::vector<int> three(3);
  std::vector<int> two(2);
  const std::vector<std::size_t> ones(cube.size(), 1);
  EXPECT_TRUE(fails_with("the output has 2 elements, but needs 3",
                         [&] { cube.allreduce(three, two, std::plus{}); }));
  EXPECT_TRUE(fails_with("the root is -1", [&] { cube.broadcast(two, Root{-1}); }));
  EXPECT_TRUE(fails_with("dimension -2", [&] { cube.exchange(two, two, -2); }));
  EXPECT_TRUE(fails_with("no algorithm 'magic'", [&] { cube.barrier({"magic"}); }));
  EXPECT_TRUE(fails_with("0 counts", [&] { cube.allgatherv(two, three, {}); }));
  EXPECT_TRUE(fails_with("the input has 2", [&] { cube.allgatherv(two, three, ones); }));
  EXPECT_TRUE(fails_with("colour -1", [&] { cube.split(is_last(cube) ? -1 : 0); }));
  EXPECT_TRUE(fails_with("no rank 99", [&] { cube.node_of(99); }));
  EXPECT_TRUE(fails_with("MPI_COMM_NULL", [] { Cube{MPI_COMM_NULL}; }));
  expect_usable(cube);
}

TEST_P(Errors, AMessageOfTheWrongLengthThrowsAndTheCubeRefusesFurtherCalls) {
  for (const std::size_t sent : {1, 3}) {
    Cube pair = cube.split(cube.rank() / 2);
    std::vector<int> data(pair.rank() == 0 ? sent : 2);
    const auto broadcast = [&] { pair.broadcast(data, Root{0}); };
    if (pair.rank() == 0) {
      broadcast();
    } else {
      EXPECT_TRUE(fails_with("expected 8 bytes from rank 0", broadcast));
      EXPECT_TRUE(fails_with("after a failed call", [&] { pair.barrier(); }));
    }
  }
}

TEST_P(Errors, AMessageFromAnotherCallThrows) {
  Cube pair = cube.split(cube.rank() / 2);
  std::array data{1};
  if (pair.rank() == 0) return pair.scan(data, data, std::plus{});
  EXPECT_TRUE(fails_with("rank 0 is in another call", [&] { pair.broadcast(data, Root{0}); }));
}

TEST_P(Errors, OnOneNodeEveryRankLearnsWhyAnotherDroppedOut) {
  if (GetParam() != Transport::shm) return;
  std::vector<int> in(3);
  std::vector<int> out(is_last(cube) ? 2 : 3);
  EXPECT_TRUE(fails_with("the output has 2 elements", [&] { cube.allreduce(in, out, max); }));

  EXPECT_TRUE(fails_with("the output has 2 elements", [&] {
    Cube unwinding{MPI_COMM_WORLD};
    unwinding.allreduce(in, out, max);
  }));

  Cube abandoned{MPI_COMM_WORLD};
  if (is_last(abandoned)) return;
  EXPECT_TRUE(fails_with("destroyed its cube", [&] { abandoned.barrier(); }));
}

TEST_P(Errors, ARankThatLeavesWithChunksUnreadIsNoticed) {
  if (GetParam() != Transport::shm || cube.size() != 3) return;
  Cube doomed{MPI_COMM_WORLD};
  if (cube.rank() == 1) return;
  std::vector<char> all(600'000);
  std::vector<char> own(200'000);
  EXPECT_TRUE(
      fails_with("rank 1 destroyed", [&] { doomed.scatter(all, own, Root{0}, {"direct"}); }));
}

TEST_P(Errors, ARefusedCallSparesAPendingTransfer) {
  const std::vector in(200'000, 7);
  std::vector out(in.size(), 0);
  const std::array to{Message{(cube.rank() + 1) % cube.size(), 0, in.size()}};
  const std::array from{Message{(cube.rank() + cube.size() - 1) % cube.size(), 0, in.size()}};
  Request request = cube.itransfer(in, to, out, from);
  EXPECT_TRUE(fails_with("the root", [&] { cube.broadcast(out, Root{-1}); }));
  if (cube.rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds{5});
  request.wait();
  EXPECT_TRUE(out == in);
}

TEST_P(Errors, AnOperatorsOwnExceptionReachesTheCaller) {
  Cube pair = cube.split(cube.rank() / 2);
  if (pair.size() == 1) return;
  const auto refuse = [](int, int) -> int { throw std::domain_error{"no"}; };
  if (pair.rank() == 0) {
    EXPECT_EQ(pair.scan(1, refuse), 1);
  } else {
    EXPECT_THROW((void)pair.scan(1, refuse), std::domain_error);
  }
}

TEST_P(Errors, CheckingNamesTheDifferenceOnAllRanks) {
  if (cube.size() == 1) return;
  Cube checked{MPI_COMM_WORLD, {.transport = GetParam(), .check = cube.rank() == 0}};
  const bool odd = is_last(cube);
  const std::string odd_rank = "rank " + std::to_string(cube.size() - 1);
  std::vector<int> data(odd ? 5 : 4);
  const std::span four = std::span{data}.first(4);

  EXPECT_TRUE(fails_with("the count: rank 0 has 4, and " + odd_rank + " has 5",
                         [&] { checked.allreduce(data, data, max); }));
  EXPECT_TRUE(fails_with("the root", [&] { checked.ibroadcast(four, Root{odd ? 1 : 0}).wait(); }));
  EXPECT_TRUE(fails_with("the operation",
                         [&] { odd ? checked.barrier() : checked.scan(four, four, max); }));
  EXPECT_TRUE(fails_with("the operator: rank 0 has max",
                         [&] { (void)(odd ? checked.scan(1, min) : checked.scan(1, max)); }));
  EXPECT_TRUE(fails_with("the element size", [&] {
    odd ? (void)checked.shift(1.0, 1) : (void)checked.shift(1.0F, 1);
  }));
  EXPECT_TRUE(fails_with(odd_rank + ": the output has 5", [&] { checked.shift(four, data, 1); }));

  std::vector<std::size_t> sends(cube.size());
  const std::vector<std::size_t> receives(cube.size());
  sends[0] = odd ? 1 : 0;
  EXPECT_TRUE(fails_with("does not expect", [&] {
    checked.alltoallv(four.first(sends[0]), sends, four.first(0), receives);
  }));
  expect_usable(checked);
}

TEST_P(Errors, ATimeOutNamesTheCallAndThePeer) {
  for (const bool polls : {false, true}) {
    Cube impatient{MPI_COMM_WORLD, {.transport = GetParam(), .timeout = 0.05}};
    std::array data{0};
    if (cube.rank() == 1) {
      EXPECT_TRUE(fails_with("exchange on rank 1: waited 0.05 s for rank 0", [&] {
        Request request = impatient.iexchange(data, data, 0);
        while (polls && !request.test()) std::this_thread::yield();
        request.wait();
      }));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    // Takes the message that rank 1 left behind, which would otherwise outlive its communicator.
    if (cube.rank() == 0) impatient.exchange(data, data, 0);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

TEST_P(Errors, ABadEnvironmentOnRankZeroStopsAllRanks) {
  for (const char* variable : {"XORCUBE_TRANSPORT", "XORCUBE_CHECK", "XORCUBE_TIMEOUT",
                               "XORCUBE_REPORT", "XORCUBE_PROFILE"}) {
    if (cube.rank() == 0) setenv(variable, "nonsense", 1);
    EXPECT_TRUE(fails_with("nonsense", [] { Cube{MPI_COMM_WORLD}; }));
    unsetenv(variable);
  }
}

TEST_P(Errors, FailTogetherSpreadsTheLowestRanksMessage) {
  const int culprit = cube.size() / 2;
  EXPECT_TRUE(fails_with("from " + std::to_string(culprit), [&] {
    fail_together(cube, [&] {
      if (cube.rank() >= culprit) throw std::runtime_error{"from " + std::to_string(cube.rank())};
    });
  }));
}

}  // namespace
}  // namespace xorcube
