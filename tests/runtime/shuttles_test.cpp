// Ranks that have a processor each wait for shuttles to come back. These tests make them do so on
// any machine, while peers are late, do not block, or hold all the shuttles.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <random>
#include <thread>

#include <xorcube/cube.hpp>

#include "runtime/assembler.hpp"
#include "runtime/engine.hpp"

namespace xorcube {
namespace {

Fabric uncrowded_fabric(int ranks_per_domain) {
  Communicator world = Communicator::duplicate(MPI_COMM_WORLD);
  Site here = site_of_this_rank();
  here.socket = 0;
  here.numa = world.rank() / ranks_per_domain;
  Fabric fabric = Fabric::join(
      std::move(world), [] { return Settings{}; }, here);
  fabric.crowded = false;
  return fabric;
}

TEST(Shuttles, StayInTheirNumaDomain) {
  const Fabric fabric = uncrowded_fabric(2);
  for (int peer = 0; peer < fabric.placement.size(); ++peer) {
    if (peer == fabric.rank()) continue;
    Builder swap{{fabric.rank(), {Buffer::input, 0, 1000}, {Buffer::output, 0, 1000}}};
    swap.send(peer, swap.input());
    swap.receive(peer, swap.output());
    Plan plan;
    assemble(plan, std::move(swap).finish(), 0, 1, fabric);
    EXPECT_EQ(plan.instructions[0].is_answered, peer / 2 == fabric.rank() / 2) << peer;
  }
}

/// The halves of a word are the slope and the offset of an affine map. Maps do not commute.
std::uint64_t compose(std::uint64_t first, std::uint64_t then) {
  const auto slope = static_cast<std::uint32_t>(then >> 32);
  const auto offset = static_cast<std::uint32_t>(slope * first + then);
  return (first >> 32) * slope << 32 | offset;
}

std::uint64_t word_of(int rank, std::size_t index) {
  return mix(rank + 1, index) | std::uint64_t{1} << 32;
}

std::uint64_t composed(int ranks, std::size_t index) {
  std::uint64_t word = word_of(0, index);
  for (int rank = 1; rank < ranks; ++rank) word = compose(word, word_of(rank, index));
  return word;
}

/// A call in flight, with its buffers and what each word of its output should be.
struct Trial {
  std::vector<std::uint64_t> input;
  std::vector<std::uint64_t> apart;
  std::span<std::uint64_t> output;
  std::function<std::uint64_t(std::size_t)> expected;
  Request request;

  std::size_t wrong_words() const {
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < output.size(); ++i) wrong += output[i] == expected(i) ? 0 : 1;
    return wrong;
  }
};

template <std::size_t Words>
Trial start_random_call(Cube& cube, std::mt19937& random) {
  using Element = std::array<std::uint64_t, Words>;
  const auto op = [](Element left, const Element& right) {
    std::ranges::transform(left, right, left.begin(), compose);
    return left;
  };
  enum Kind : std::uint8_t { allreduce, scan, alltoall, shift, exchange, kinds };
  const int p = cube.size();
  const int me = cube.rank();
  const auto kind = static_cast<Kind>(random() % kinds);
  const std::size_t most_words = random() % 3 == 0 ? 1000 : 150'000 / p;
  const std::size_t block = (1 + random() % most_words / Words) * Words;
  const bool in_place = random() % 2 == 0;
  const int distance = static_cast<int>(random() % p);
  const int dimension = static_cast<int>(random() % std::max(cube.dimensions(), 1));
  const int partner = me ^ (1 << dimension);
  // Partners' lengths differ, by about as much as shuttles allow.
  const std::size_t extra = kind == exchange ? block / Words / (6 + random() % 6) * Words : 0;
  const auto length_on = [&](int rank) {
    return kind == alltoall ? block * p : block + (rank >> dimension) % 2 * extra;
  };

  Trial trial;
  trial.input.resize(length_on(me) + extra);
  for (std::size_t i = 0; i < trial.input.size(); ++i) trial.input[i] = word_of(me, i);
  trial.apart = trial.input;
  trial.output = std::span{in_place ? trial.input : trial.apart}.first(length_on(partner));
  const std::span in{reinterpret_cast<Element*>(trial.input.data()), length_on(me) / Words};
  const std::span out{reinterpret_cast<Element*>(trial.output.data()), length_on(partner) / Words};

  if (kind == allreduce || kind == scan) {
    trial.request = kind == scan ? cube.iscan(in, out, op) : cube.iallreduce(in, out, op);
    trial.expected = std::bind_front(composed, kind == scan ? me + 1 : p);
  } else if (kind == alltoall) {
    trial.request = cube.ialltoall(in, out);
    trial.expected = [=](std::size_t i) {
      return word_of(static_cast<int>(i / block), me * block + i % block);
    };
  } else if (kind == shift) {
    trial.request = cube.ishift(in, out, distance);
    trial.expected = std::bind_front(word_of, (me + p - distance) % p);
  } else {
    if (p > 1) trial.request = cube.iexchange(in, out, dimension);
    trial.expected = std::bind_front(word_of, partner < p ? partner : me);
  }
  return trial;
}

// Each repetition of the test has new seeds, so --gtest_repeat makes it a soak.
TEST(Shuttles, CarryAnyMixOfCallsHoweverTheRanksWait) {
  static unsigned repetition = 0;
  std::array cubes{Cube{std::make_shared<Engine>(uncrowded_fabric(1024))},
                   Cube{std::make_shared<Engine>(uncrowded_fabric(3))}};
  std::mt19937 shared{++repetition};
  std::mt19937 own{1024 * repetition + cubes[0].rank()};
  // Elements that do not divide a chunk, that nearly fill one, and that fit only a shuttle.
  constexpr std::array starts{start_random_call<3>, start_random_call<3>, start_random_call<4001>,
                              start_random_call<4300>};

  for (int batch = 0; batch < 60 / cubes[0].size(); ++batch) {
    std::array<Trial, 3> trials;
    for (Trial& trial : trials) {
      if (own() % 8 == 0) std::this_thread::sleep_for(std::chrono::microseconds{100});
      Cube& cube = cubes[shared() % 2];
      trial = starts[shared() % starts.size()](cube, shared);
    }
    if (own() % 2 == 0) std::ranges::reverse(trials);
    for (Trial& trial : trials) {
      if (own() % 4 == 0) {
        while (!trial.request.test()) std::this_thread::yield();
      }
      trial.request.wait();
      EXPECT_EQ(trial.wrong_words(), 0U) << "batch " << batch << " of repetition " << repetition;
    }
  }
}

}  // namespace
}  // namespace xorcube
