// Results of the collectives on real ranks.
#include <rapidcheck.h>

#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <numeric>
#include <thread>
#include <vector>

#include "runtime/engine.hpp"
#include "support/collective_check.hpp"
#include "support/cube_test.hpp"

namespace xorcube {
namespace {

XORCUBE_CUBE_SUITE(Collectives);

/// A cube whose ranks believe that they are on the given hosts.
Cube on_hosts(Transport transport, int (*host_of)(int rank)) {
  Communicator communicator = Communicator::duplicate(MPI_COMM_WORLD);
  Site site = site_of_this_rank();
  site.host = host_of(communicator.rank());
  const auto settings = [&] { return Settings{.transport = transport}; };
  return Cube{std::make_shared<Engine>(Fabric::join(std::move(communicator), settings, site))};
}

TEST_P(Collectives, EveryAlgorithmGivesTheSerialResult) {
  for (const std::size_t count : {0, 1, 31, 1500})
    EXPECT_EQ(test::check_catalogue(cube, count), "");
}

TEST_P(Collectives, WorkOnUnequalAndInterleavedNodes) {
  const std::array<int (*)(int), 3> placements{[](int rank) {
                                                 return rank < 3 ? 0 : rank < 4 ? 1 : 2;
                                               },
                                               [](int rank) { return rank % 2; },
                                               [](int rank) { return rank / 2 % 3; }};
  for (const auto placement : placements) {
    Cube spread = on_hosts(GetParam(), placement);
    for (const std::size_t count : {2, 700}) EXPECT_EQ(test::check_catalogue(spread, count), "");
  }
}

TEST_P(Collectives, LongVectorsStreamThroughThePoolAndRunInTiles) {
  for (const bool in_place : {false, true}) {
    for (const Operation operation : {Operation::allreduce, Operation::reduce, Operation::broadcast,
                                      Operation::scan, Operation::exscan, Operation::shift}) {
      const std::string_view hungry = operation == Operation::scan ? "hypercube" : "";
      EXPECT_TRUE(test::gives_serial_result(
          cube, {operation, hungry, 100'003, 1, test::Operator::ordered, in_place}))
          << name_of(operation);
    }
  }
}

TEST_P(Collectives, RandomCallsGiveTheSerialResult) {
  EXPECT_TRUE(rc::check([&] {
    const auto any = [](auto first, auto last) {
      using Type = decltype(first);
      return static_cast<Type>(*rc::gen::resize(
          rc::kNominalSize, rc::gen::inRange(static_cast<int>(first), static_cast<int>(last) + 1)));
    };
    const test::Case random{.operation = any(Operation::shift, Operation::alltoall),
                            .count = any(std::size_t{0}, 1 << any(0, 13)),
                            .argument = any(0, 100),
                            .op = any(test::Operator::fingerprint, test::Operator::sum),
                            .in_place = any(false, true),
                            .uneven = any(false, true),
                            .blocking = any(false, true)};
    RC_ASSERT(cube.allreduce(test::gives_serial_result(cube, random), std::logical_and{}));
  }));
}

TEST_P(Collectives, OneValueFormsTakePairsAndKeepRankOrder) {
  using Digits = std::pair<std::int64_t, std::int64_t>;  // a number, and 10 to its length
  const auto concatenate = [](Digits a, Digits b) {
    return Digits{a.first * b.second + b.first, a.second * b.second};
  };
  const auto digits_before = [](int end) {
    std::int64_t number = 0;
    for (int rank = 0; rank < end; ++rank) number = 10 * number + (rank + 1) % 10;
    return number;
  };
  const Digits own{(cube.rank() + 1) % 10, 10};
  EXPECT_EQ(cube.allreduce(own, concatenate).first, digits_before(cube.size()));
  EXPECT_EQ(cube.scan(own, concatenate).first, digits_before(cube.rank() + 1));
  EXPECT_EQ(cube.exscan(own, Digits{0, 1}, concatenate).first, digits_before(cube.rank()));
  EXPECT_EQ(cube.shift(cube.rank(), -1), (cube.rank() + 1) % cube.size());
}

TEST_P(Collectives, NumbersFollowTheContract) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (int holder = 0; holder < cube.size(); ++holder) {
    EXPECT_TRUE(std::isnan(cube.allreduce(cube.rank() == holder ? nan : 1.0, min)));
    EXPECT_TRUE(std::signbit(cube.allreduce(cube.rank() == holder ? -0.0 : 0.0, min)));
  }
  std::vector<std::uint8_t> bytes(257, 200);
  cube.allreduce(bytes, bytes, std::plus{});
  EXPECT_EQ(bytes, std::vector(257, static_cast<std::uint8_t>(200 * cube.size())));
  EXPECT_EQ(cube.allreduce(cube.rank() == 0 ? 0UL : ~0UL, min), 0UL);
}

TEST_P(Collectives, ElementsMayBeOddlySizedOrLongerThanAChunk) {
  const auto check = [&]<std::size_t Size>(std::array<std::uint8_t, Size> element, int count) {
    element.fill(1);
    std::vector data(count, element);
    cube.scan(data, data, [](auto sum, const auto& other) {
      for (std::size_t i = 0; i < Size; ++i) sum[i] = static_cast<std::uint8_t>(sum[i] + other[i]);
      return sum;
    });
    element.fill(static_cast<std::uint8_t>(cube.rank() + 1));
    EXPECT_TRUE(data == std::vector(count, element)) << Size;
  };
  check(std::array<std::uint8_t, 7>{}, 30'000);
  check(std::array<std::uint8_t, 70'001>{}, 3);
}

TEST_P(Collectives, OutputMayOverlapInputAnywhere) {
  std::vector<int> data(3001);
  std::iota(data.begin(), data.end(), 0);
  cube.allreduce(std::span{data}.first(3000), std::span{data}.last(3000), std::plus{});
  for (int i = 0; i < 3000; ++i) ASSERT_EQ(data[i + 1], i * cube.size());
}

TEST_P(Collectives, ExchangeSwapsDifferentLengthsInPlace) {
  const auto length_on = [](int rank) { return std::size_t{40'000} * (rank % 3); };
  for (int dimension = 0; dimension <= cube.dimensions(); ++dimension) {
    const int partner = cube.rank() ^ (1 << dimension);
    std::vector<int> data(80'000, cube.rank());
    const bool met = cube.exchange(std::span{data}.first(length_on(cube.rank())),
                                   std::span{data}.first(length_on(partner)), dimension);
    EXPECT_EQ(met, partner < cube.size());
    std::vector<int> expected(80'000, cube.rank());
    if (met) std::fill_n(expected.begin(), length_on(partner), partner);
    EXPECT_TRUE(data == expected);
  }
}

TEST_P(Collectives, TransferFillsHalosFromTheSameRange) {
  const int left = (cube.rank() + cube.size() - 1) % cube.size();
  const int right = (cube.rank() + 1) % cube.size();
  std::array row{-1, 10 * cube.rank(), 10 * cube.rank() + 1, -1};
  const std::array sends{Message{left, 1, 1}, Message{right, 2, 1}};
  const std::array receives{Message{right, 3, 1}, Message{left, 0, 1}};
  cube.transfer(row, sends, row, receives);
  EXPECT_EQ(row, (std::array{10 * left + 1, 10 * cube.rank(), 10 * cube.rank() + 1, 10 * right}));
}

TEST_P(Collectives, TransferKeepsManyMessagesToOnePeerInOrder) {
  std::vector<int> in(3000);
  std::iota(in.begin(), in.end(), 0);
  std::vector<int> out(in.size());
  std::vector<Message> sends;
  std::vector<Message> receives;
  for (std::size_t i = 0; i < in.size(); ++i) {
    sends.push_back({(cube.rank() + 1) % cube.size(), i, 1});
    receives.push_back({(cube.rank() + cube.size() - 1) % cube.size(), in.size() - 1 - i, 1});
  }
  cube.transfer(in, sends, out, receives);
  EXPECT_TRUE(std::equal(in.rbegin(), in.rend(), out.begin()));
}

TEST_P(Collectives, NoRankLeavesABarrierBeforeTheLastEnters) {
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch().count(); };
  for (const Algorithm* algorithm : algorithms_for(Operation::barrier)) {
    if (cube.rank() == cube.size() - 1) std::this_thread::sleep_for(std::chrono::milliseconds{2});
    const auto entered = now();
    cube.barrier({algorithm->name});
    const auto left = now();
    EXPECT_GE(left, cube.allreduce(entered, max)) << algorithm->name;
  }
}

}  // namespace
}  // namespace xorcube
