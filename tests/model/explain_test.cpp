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
