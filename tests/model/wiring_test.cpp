// Holds the closed forms of the routed networks against routing every message.
#include "model/wiring.hpp"

#include <gmock/gmock.h>

#include <map>

#include <xorcube/error.hpp>
#include <xorcube/explain.hpp>
#include <xorcube/predict.hpp>

#include "collectives/layouts.hpp"
#include "collectives/networks/normal.hpp"
#include "model/paper_cube.hpp"
#include "schedule/lock_step.hpp"

namespace xorcube::test {
namespace {

using Kind = Pairing::Kind;
using enum Network;

/// Counts what one round's messages put on each link.
class Tally {
 public:
  explicit Tally(const Wiring& wiring) : wiring_{wiring} {}

  void send(int from, int to, double weight = 1) {
    const std::vector<int> ranks = wiring_.route(from, to);
    ASSERT_EQ(std::pair(ranks.front(), ranks.back()), std::pair(from, to));
    strain.hops = std::max(strain.hops, double(ranks.size() - 1));
    for (std::size_t i = 1; i < ranks.size(); ++i) {
      strain.load = std::max(strain.load, loads[{ranks[i - 1], ranks[i]}] += weight);
    }
  }

  Strain strain;
  std::map<std::pair<int, int>, double> loads;

 private:
  const Wiring& wiring_;
};

Tally all_pairs(const Wiring& wiring, int ranks) {
  Tally tally{wiring};
  for (int i = 0; i < ranks * ranks; ++i) tally.send(i / ranks, i % ranks);
  return tally;
}

Strain routed(const Wiring& wiring, int ranks, Pairing pairing) {
  Tally tally{wiring};
  for (int rank = 0; rank < ranks; rank += pairing.sparse ? 2 * pairing.distance : 1) {
    int to = pairing.kind == Kind::dimension ? rank ^ pairing.distance : rank + pairing.distance;
    if (pairing.kind == Kind::rotation) to %= ranks;
    if (to < ranks) tally.send(rank, to);
  }
  return tally.strain;
}

TEST(Wiring, RoutesKeepToTheLinksThatTheNetworkHas) {
  for (const auto& [network, links] : {std::pair{ring, 32}, {mesh, 52}, {torus, 64}, {ccc, 44}}) {
    const auto wiring = wiring_of(network, 32);
    const Tally tally = all_pairs(*wiring, 32);
    EXPECT_EQ(tally.loads.size(), 2 * links) << wiring->name();
    for (const auto& [link, load] : tally.loads) {
      EXPECT_TRUE(is_cube_edge(wiring->corner(link.first), wiring->corner(link.second)));
    }
  }
}

TEST(Wiring, DimensionsAndShiftsAreExactOnPowersOfTwo) {
  for (const Network network : {ring, mesh, torus, ccc}) {
    for (int ranks = 2; ranks <= (network == ring ? 128 : 2048); ranks *= 2) {
      const auto wiring = wiring_of(network, ranks);
      const auto expect_exact = [&](Pairing pairing) {
        const Strain closed = wiring->strain(pairing);
        const Strain counted = routed(*wiring, ranks, pairing);
        ASSERT_EQ(std::pair(closed.hops, closed.load), std::pair(counted.hops, counted.load))
            << wiring->name() << ", kind " << int(pairing.kind) << ", by " << pairing.distance;
      };
      for (int bit = 1; bit < ranks; bit *= 2) {
        expect_exact({Kind::dimension, bit});
        expect_exact({Kind::dimension, bit, true});
      }
      for (int distance = 1; distance < ranks && ranks <= 64 && network != ccc; ++distance) {
        expect_exact({Kind::shift, distance});
        expect_exact({Kind::rotation, distance});
      }
    }
  }
}

TEST(Wiring, OtherGridsAreNeverUnderpriced) {
  for (const Network network : {ring, mesh, torus}) {
    for (const int ranks : {3, 6, 9, 12, 13, 30, 36, 48}) {
      const auto wiring = wiring_of(network, ranks);
      for (int distance = 1; distance < ranks; ++distance) {
        for (const Kind kind : {Kind::shift, Kind::rotation, Kind::dimension}) {
          if (kind == Kind::dimension && !is_power_of_two(distance)) continue;
          SCOPED_TRACE(wiring->name() + " by " + std::to_string(distance));
          const Strain closed = wiring->strain({kind, distance});
          const Strain counted = routed(*wiring, ranks, {kind, distance});
          EXPECT_THAT(closed.hops / counted.hops, testing::AllOf(testing::Ge(1), testing::Le(3)));
          EXPECT_THAT(closed.load / counted.load, testing::AllOf(testing::Ge(1), testing::Le(3)));
        }
      }
    }
  }
}

TEST(Wiring, ScatteredMessagesSpreadAsThoseOfAllPairs) {
  for (const Network network : {ring, mesh, torus, ccc}) {
    for (const int ranks : {32, 64, network == ccc ? 128 : 63}) {
      const auto wiring = wiring_of(network, ranks);
      const Strain closed = wiring->strain({});
      const Strain counted = all_pairs(*wiring, ranks).strain;
      const double slack = network == ccc ? 0.3 : 0.05;
      EXPECT_NEAR(closed.hops, counted.hops, slack * closed.hops) << wiring->name();
      EXPECT_NEAR(closed.load, std::max(1.0, counted.load / (ranks - 1)), slack * closed.load)
          << wiring->name();
    }
  }
}

/// The hops and the bytes on the busiest link, summed over the rounds: by the closed form over
/// those of the real schedules.
Strain ratios_for(const PaperCube& cube, const Choice& choice, const Load& load) {
  Strain closed;
  for (const Traffic& traffic : cost_of_tile(choice, load).traffic) {
    const Strain strain = cube.strain(traffic.edge);
    closed.hops += traffic.rounds * strain.hops;
    closed.load += traffic.rounds * strain.load * traffic.messages * traffic.bytes;
  }
  Strain counted;
  const Shape shape = shape_of(load, std::size_t(load.bytes), load.distance.value_or(0));
  const Ensemble all{*choice.algorithm, shape, choice.tuning, false,
                     [](int, int) { return false; }};
  walk_in_lock_step(all.schedules, [&](const Beat& beat) {
    Tally tally{*cube.wiring()};
    std::map<int, double> at_port;  // a rank sends one message at a time, and receives one
    for (const auto& [from, to, send, receive] : beat.deliveries) {
      const auto bytes = double(send->count());
      tally.send(from, to, bytes);
      tally.strain.load =
          std::max({tally.strain.load, at_port[from] += bytes, at_port[~to] += bytes});
    }
    counted.hops += tally.strain.hops;
    counted.load += tally.strain.load;
  });
  return {closed.hops / counted.hops, closed.load / counted.load};
}

TEST(Wiring, EveryAlgorithmCostsWhatRoutingItsSchedulesShows) {
  for (const Network network : {ring, mesh, torus, ccc}) {
    for (const int ranks : {16, 32, network == ccc ? 64 : 24}) {
      const Machine machine{.network = network};
      const PaperCube cube{machine, ranks};
      for (const Algorithm* algorithm : shaped_algorithms()) {
        if (!algorithm->runs_on(ranks)) continue;
        Load load = cube.load(algorithm->operation, 6144);
        if (load.operation == Operation::shift) load.distance = 5;
        const Strain ratios = ratios_for(cube, cube.tune(*algorithm, load).value(), load);
        // Ranks that sit out a round of a shift run ahead, and a chain is priced as if it were
        // full.
        const bool is_exact = algorithm->cube_edges && is_power_of_two(ranks) && !load.distance;
        const double most = is_exact ? 1.001 : algorithm->name == "chain" ? 5 : 2.6;
        for (const double ratio : {ratios.hops, ratios.load}) {
          EXPECT_TRUE(ratio >= (is_exact ? 0.999 : 0.5) && ratio < most)
              << label(*algorithm) << " on " << cube.wiring()->name() << ": hops " << ratios.hops
              << ", load " << ratios.load;
        }
      }
    }
  }
}

TEST(Wiring, APassOnCyclesTakesTheStepsOfARealAscend) {
  for (int ranks = 4; ranks <= 256; ranks *= 2) {
    std::vector<Schedule> schedules;
    schedules.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      schedules.push_back(normal_schedule({.ranks = ranks, .whole_blocks = true, .on_cycles = true},
                                          {rank, {Buffer::input, 0, 1}, {Buffer::output, 0, 1}}));
    }
    int steps = 0;
    walk_in_lock_step(schedules,
                      [&](const Beat& beat) { steps += beat.deliveries.empty() ? 0 : 1; });
    EXPECT_EQ(wiring_of(ccc, ranks)->steps_of_a_pass(), steps) << ranks;
  }
}

/// A hop takes 1, and nothing else takes time.
Machine counting_hops(Network network) {
  return {{.links = {{.tau = 1, .gap = 1}}, .gamma = 1e-30}, network};
}

TEST(Wiring, ASumCrossesTheNetworkOnce) {
  const auto seconds = [](Network network, int ranks) {
    return predict("sum", 1, counting_hops(network), {.most_ranks = ranks}).points.back().seconds;
  };
  EXPECT_DOUBLE_EQ(seconds(ring, 4096), 4096 - 1);
  EXPECT_DOUBLE_EQ(seconds(mesh, 4096), 2 * (64 - 1));
  EXPECT_DOUBLE_EQ(seconds(torus, 4096), 2 * (64 - 1));
  for (int dimensions = 1; dimensions <= 14; ++dimensions) {
    EXPECT_THAT(seconds(ccc, 1 << dimensions) / dimensions,
                testing::AllOf(testing::Ge(1), testing::Le(6)));
  }
}

TEST(Wiring, FewerLinksTakeLongerAndChangeTheWinner) {
  const auto best = [](std::string_view operation, Network network) {
    return explain(operation, 256, 1 << 16, {.network = network}).candidates.front();
  };
  double before = 0;
  for (const Network network : {complete, torus, mesh, ring}) {
    EXPECT_GT(best("alltoall", network).seconds, before) << name_of(network);
    before = best("alltoall", network).seconds;
  }
  EXPECT_EQ(best("allgather", complete).algorithm, "doubling");
  EXPECT_EQ(best("allgather", ring).algorithm, "ring");
}

TEST(Wiring, AProfileOfOneNodeLendsItsLink) {
  Machine machine = counting_hops(ring);
  machine.profile.links[0].link_class = LinkClass::numa;
  EXPECT_DOUBLE_EQ(explain("shift", 16, 8, machine, {.distance = -3}).shown.seconds, 3);
}

TEST(Wiring, IsDrawnWithItsEmbedding) {
  for (const Network network : {ring, mesh, torus, ccc}) {
    for (const int ranks : {1, 2, 4, 64, 1024}) {
      const std::string svg = to_svg(explain("allreduce", ranks, 64, {.network = network}));
      EXPECT_THAT(svg, testing::HasSubstr(ranks == 1 ? "dilation 0" : "dilation 1"));
      EXPECT_THAT(svg, testing::Not(testing::HasSubstr("nan")));
    }
  }
  EXPECT_THAT(to_svg(explain("barrier", 7, 0, {.network = ring})),
              testing::HasSubstr("dilation 2"));
}

TEST(Wiring, RefusesWhatCannotBeBuilt) {
  EXPECT_THROW(explain("allreduce", 24, 8, {.network = ccc}), Error);
  EXPECT_THROW(explain("allreduce", 16, 8, {.network = mesh, .ranks_per_node = 2}), Error);
}

}  // namespace
}  // namespace xorcube::test
