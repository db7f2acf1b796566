#include <gtest/gtest.h>

#include <xorcube/error.hpp>
#include <xorcube/predict.hpp>

#include "model/paper_cube.hpp"

namespace xorcube::test {
namespace {

/// In the time of one addition.
constexpr double tau = 1024;

Machine textbook(Network network) {
  return {{.links = {{.tau = tau, .gap = tau}}, .gamma = 1.0 / sizeof(double)}, network};
}

Prediction predict_sum(std::uint64_t elements, Network network) {
  return predict("sum", elements, textbook(network), {.most_ranks = 1 << 12});
}

TEST(Predict, TheSumTakesItsShareAndALatencyPerDimension) {
  constexpr double n = 1 << 20;
  for (const Network network : {Network::complete, Network::hypercube}) {
    const Prediction prediction = predict_sum(std::uint64_t{1} << 20, network);
    ASSERT_EQ(prediction.points.size(), 13);
    for (const ScalingPoint& point : prediction.points) {
      const double expected = n / point.ranks + tau * floor_log2(point.ranks);
      EXPECT_NEAR(point.seconds, expected, 0.002 * expected) << point.ranks;
      EXPECT_DOUBLE_EQ(point.efficiency, n / point.seconds / point.ranks);
    }
    EXPECT_EQ(prediction.fastest.ranks, 512);       // n·ln 2 / τ is 710
    EXPECT_EQ(prediction.cost_optimal.ranks, 128);  // τ·p·log p ≤ n
  }
}

TEST(Predict, EfficiencyIsOneHalfAtTauPLogP) {
  for (const ScalingPoint& point : predict_sum(1000, Network::hypercube).points) {
    if (point.ranks == 1) continue;
    const double n = tau * point.ranks * floor_log2(point.ranks);
    EXPECT_NEAR(double(point.iso_efficiency_elements.value_or(0)), n, 0.002 * n) << point.ranks;
  }
  EXPECT_NEAR(predict_sum(std::uint64_t(tau) * 64 * 6, Network::complete).points[6].efficiency, 0.5,
              0.001);
}

TEST(Predict, ABusGivesNoSpeedUpWithOneNumberPerRank) {
  Machine bus = textbook(Network::bus);
  bus.profile.links[0].tau = 1;  // even if a message is as quick as an addition
  for (int ranks = 2; ranks <= 1024; ranks *= 2) {
    EXPECT_LT(predict("sum", ranks, bus, {.most_ranks = ranks}).points.back().speed_up, 1);
  }
  const Machine slow = textbook(Network::bus);
  const PaperCube cube{slow, 256};
  EXPECT_NEAR(cube.collective(Operation::reduce, 8), tau * 255, 16);
}

TEST(Predict, EveryFormulaCoversEveryNetwork) {
  for (const std::string_view name : predictable_operations()) {
    for (const Network network : {Network::complete, Network::hypercube, Network::bus,
                                  Network::ring, Network::mesh, Network::torus, Network::ccc}) {
      const Prediction prediction =
          predict(name, 1 << 24, {.network = network}, {.most_ranks = 64});
      for (const ScalingPoint& point : prediction.points) EXPECT_GT(point.seconds, 0) << name;
      EXPECT_EQ(prediction.points[0].speed_up, 1) << name;
    }
  }
}

TEST(Predict, UsesTheMeasuredLocalRate) {
  Machine machine = textbook(Network::complete);
  machine.profile.local["reduce"] = {{0, 0, 5}};
  EXPECT_DOUBLE_EQ(predict("sum", 10, machine, {.most_ranks = 1}).fastest.seconds, 400);
}

TEST(Predict, AScanCannotHoldEveryEfficiency) {
  const auto points = predict("scan", 1000, {}, {.efficiency = 0.9, .most_ranks = 2}).points;
  EXPECT_FALSE(points[1].iso_efficiency_elements);
}

TEST(Predict, RefusesNonsense) {
  EXPECT_THROW(predict("summ", 1), Error);
  EXPECT_THROW(predict("sum", 0), Error);
  EXPECT_THROW(predict("sum", 1, {}, {.efficiency = 1}), Error);
  EXPECT_THROW(predict("sum", 1, {.network = Network::bus, .ranks_per_node = 4}), Error);
  EXPECT_THROW(network_named("tree"), Error);
}

}  // namespace
}  // namespace xorcube::test
