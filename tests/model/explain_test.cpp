#include <gtest/gtest.h>

#include <cmath>

#include <xorcube/error.hpp>
#include <xorcube/explain.hpp>

#include "topology/bits.hpp"

namespace xorcube::test {
namespace {

constexpr double tau = 1e-6;
constexpr double mu = 1e-9;

Machine textbook(Network network = Network::complete) {
  return {{.links = {{.tau = tau, .mu = mu, .gap = tau}}, .gamma = 1e-30}, network};
}

TEST(Explain, ShortVectorsDoubleAndLongOnesHalve) {
  const Explanation brief = explain("allreduce", 8, 8, textbook());
  EXPECT_EQ(brief.candidates[0].algorithm, "recursive-doubling");
  EXPECT_NEAR(brief.candidates[0].seconds, 3 * (tau + 8 * mu), 1e-12);
  ASSERT_EQ(brief.diagram.rounds.size(), 3);
  for (int dimension = 0; dimension < 3; ++dimension) {
    ASSERT_EQ(brief.diagram.rounds[dimension].size(), 8);
    for (const auto& [from, to, bytes] : brief.diagram.rounds[dimension]) {
      EXPECT_EQ(from ^ to, 1 << dimension);
      EXPECT_EQ(bytes, 8);
    }
  }
  const Explanation lengthy = explain("allreduce", 8, 1 << 16, textbook());
  EXPECT_EQ(lengthy.candidates[0].algorithm, "halving-doubling");
  EXPECT_NEAR(lengthy.candidates[0].seconds, 6 * tau + 2 * mu * (1 << 16) * 7 / 8, 1e-12);
}

TEST(Explain, ThePhasesOfEveryAlgorithmAddUpAndTheWinnerIsTheFastestEligible) {
  for (const std::string_view operation : explainable_operations()) {
    for (const int ranks : {1, 6, 16, 100}) {
      const Machine machine{.ranks_per_node = 4};
      const auto candidates = explain(operation, ranks, 3001, machine).candidates;
      for (const Candidate& candidate : candidates) {
        SCOPED_TRACE(testing::Message{} << operation << ' ' << ranks << ' ' << candidate.algorithm);
        if (candidate.obstacle.empty()) {
          EXPECT_GE(candidate.seconds, candidates[0].seconds * (1 - 1e-6));
        }
        if (std::isinf(candidate.seconds)) continue;
        const Explanation one = explain(operation, ranks, 3001, machine,
                                        {.algorithm = std::string{candidate.algorithm}});
        double total = one.local_seconds;
        for (const Phase& phase : one.phases) total += phase.seconds;
        EXPECT_NEAR(total, candidate.seconds, 1e-9 * total);
        EXPECT_EQ(one.diagram.rounds.empty(), ranks == 1);
        EXPECT_EQ(std::ssize(one.diagram.nodes), ranks > 64 ? 16 : ranks);
        EXPECT_NE(to_text(one).find(candidate.algorithm), std::string::npos);
        EXPECT_EQ(to_svg(one).find("nan"), std::string::npos);
      }
    }
  }
}

TEST(Explain, AHypercubeUsesOnlyItsEdges) {
  for (const std::string_view operation : explainable_operations()) {
    if (operation == "reduce_scatter") continue;  // its last round reverses the bits of the ranks
    for (const std::size_t bytes : {8, 1 << 20}) {
      const Diagram diagram =
          explain(operation, 16, bytes, {.network = Network::hypercube}).diagram;
      for (const auto& round : diagram.rounds) {
        for (const auto& arrow : round)
          EXPECT_TRUE(is_cube_edge(arrow.from, arrow.to)) << operation;
      }
    }
  }
}

TEST(Explain, ABusCarriesTheMessagesInTurn) {
  for (const std::string_view operation : explainable_operations()) {
    const Explanation explanation = explain(operation, 16, 64, textbook(Network::bus));
    if (explanation.diagram.further_rounds > 0) continue;
    double seconds = 0;
    for (const auto& round : explanation.diagram.rounds) {
      for (const auto& arrow : round) seconds += tau + mu * double(arrow.bytes);
    }
    EXPECT_NEAR(explanation.shown.seconds, seconds, 0.2 * seconds)
        << operation << ' ' << explanation.shown.algorithm;
  }
}

TEST(Explain, SharedMemoryCombinesAMessageAsItArrives) {
  const auto local_seconds = [](Transport transport) {
    const Machine machine{.ranks_per_node = 2, .transport = transport};
    return explain("reduce", 2, 1 << 16, machine, {.algorithm = "binomial"}).local_seconds;
  };
  EXPECT_LT(local_seconds(Transport::shm), local_seconds(Transport::mpi) / 2);
}

TEST(Explain, AShiftSharesANodesLinkAmongTheRanksThatLeaveIt) {
  Machine machine = textbook();
  machine.ranks_per_node = 8;
  for (const auto& [distance, leaving] : {std::pair{1, 1}, {-3, 3}, {61, 3}, {20, 8}}) {
    const Explanation shift = explain("shift", 64, 1000, machine, {.distance = distance});
    EXPECT_NEAR(shift.shown.seconds, tau + leaving * 1000 * mu, 1e-12) << distance;
    EXPECT_EQ(shift.diagram.rounds.at(0).at(0).to, (distance + 64) % 64);
  }
  EXPECT_TRUE(explain("shift", 64, 1000, machine, {.distance = 128}).phases.empty());
}

TEST(Explain, ABinomialBroadcastTakesAMessageForEachDimension) {
  const ExplainOptions binomial{.algorithm = "binomial"};
  EXPECT_NEAR(explain("broadcast", 32, 1000, textbook(), binomial).shown.seconds,
              5 * (tau + 1000 * mu), 1e-12);
  // Only short messages overlap, even on a link that lets them.
  Machine overlapping = textbook();
  overlapping.profile.links[0].gap = 0;
  EXPECT_NEAR(explain("broadcast", 32, 1'000'000, overlapping, binomial).shown.seconds,
              5 * (tau + 1e6 * mu), 1e-12);
}

TEST(Explain, PiecesOfALongVectorDoNotFitACache) {
  const Link link{.link_class = LinkClass::shared_cache,
                  .transport = Transport::shm,
                  .segments = {{0, 1e-7, 4e-11}, {3 << 20, 0, 8e-11}},
                  .gap = 4e-8};
  for (const std::string_view operation : {"broadcast", "reduce"}) {
    EXPECT_EQ(explain(operation, 2, 4 << 20, {{{link}, 1e-30}}).shown.algorithm, "binomial");
  }
}

TEST(Explain, TwoRanksGainNothingFromAFastExchangeInABroadcast) {
  const Link link{.segments = {{0, tau, mu}}, .exchange_segments = {{0, tau / 2, mu / 2}}};
  EXPECT_EQ(explain("broadcast", 2, 3000, {{{link}}}).shown.algorithm, "binomial");
}

TEST(Explain, RefusesNonsense) {
  EXPECT_THROW(explain("allreduc", 4, 8), Error);
  EXPECT_THROW(explain("allreduce", 0, 8), Error);
  EXPECT_THROW(explain("allreduce", most_predicted_ranks + 1, 8), Error);
  EXPECT_THROW(explain("allreduce", 4, 8, {}, {.algorithm = "magic"}), Error);
  EXPECT_THROW(explain("allreduce", 6, 8, {.network = Network::hypercube}), Error);
  EXPECT_THROW(
      explain("allreduce", 8, 8, {.network = Network::hypercube}, {.algorithm = "pairwise"}),
      Error);
}

}  // namespace
}  // namespace xorcube::test
