// Ranks that have a processor each wait for shuttles to come back. These tests make them do so on
// any machine, while peers are late, do not block, or hold all the shuttles.
#include <gtest/gtest.h>

#include <chrono>
#include <numeric>
#include <random>
#include <thread>

#include <xorcube/cube.hpp>

#include "runtime/engine.hpp"

namespace xorcube {
namespace {

Cube uncrowded_cube() {
  Fabric fabric = Fabric::join(
      Communicator::duplicate(MPI_COMM_WORLD), [] { return Settings{}; }, site_of_this_rank());
  fabric.crowded = false;
  return Cube{std::make_shared<Engine>(std::move(fabric))};
}

TEST(Shuttles, CarryExchangesHoweverTheRanksWait) {
  Cube cube = uncrowded_cube();
  const int p = cube.size();
  std::mt19937 shared{1};
  std::mt19937 own(cube.rank());
  for (int call = 0; call < 120 / p; ++call) {
    const std::size_t block = 1 + shared() % (call % 2 == 0 ? 3000 : 200'000 / p);
    std::vector<std::size_t> data(block * p);
    std::iota(data.begin(), data.end(), cube.rank());
    if (own() % 4 == 0) std::this_thread::sleep_for(std::chrono::microseconds{100});

    const bool sums = shared() % 2 == 0;
    Request request = sums ? cube.iallreduce(data, data, std::plus{}) : cube.ialltoall(data, data);
    if (own() % 4 == 0) {
      while (!request.test()) std::this_thread::yield();
    }
    request.wait();

    std::size_t wrong = 0;
    for (std::size_t i = 0; i < data.size(); ++i) {
      const std::size_t expected =
          sums ? i * p + p * (p - 1) / 2 : i / block + cube.rank() * block + i % block;
      wrong += data[i] == expected ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0U) << "call " << call;
  }
}

}  // namespace
}  // namespace xorcube
