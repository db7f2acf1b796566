// Real probes on a busy test machine: these check what holds at any speed.
#include <gmock/gmock.h>

#include <set>

#include <xorcube/calibrate.hpp>
#include <xorcube/explain.hpp>

#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube {
namespace {

using test::fails_with;
using testing::HasSubstr;

XORCUBE_CUBE_SUITE(Calibrate);

using Kinds = std::multiset<std::pair<LinkClass, Transport>>;

/// Every class of link in the cube, over MPI and over whatever carries it.
Kinds kinds_in(const Cube& cube) {
  std::set<std::pair<LinkClass, Transport>> kinds;
  for (int rank = 0; rank < cube.size(); ++rank) {
    for (int other = 0; other < rank; ++other) {
      kinds.emplace(cube.link_class(rank, other), cube.transport(rank, other));
      kinds.emplace(cube.link_class(rank, other), Transport::mpi);
    }
  }
  return {kinds.begin(), kinds.end()};
}

void expect_complete(const Cube& cube, const Profile& profile) {
  Kinds kinds;
  for (const Link& link : profile.links) {
    kinds.emplace(link.link_class, link.transport);
    EXPECT_GT(seconds_for(link.segments, 8), 0);
    EXPECT_FALSE(link.exchange_segments.empty());
    EXPECT_TRUE(link.accuracy.has_value());
    EXPECT_TRUE(cube.size() > 3 || link.contention == 1);
  }
  EXPECT_EQ(kinds, kinds_in(cube));
  EXPECT_GT(profile.gamma, 0);
  EXPECT_TRUE(profile.local.contains("scan") && profile.local.contains("sort"));
  EXPECT_EQ(profile.origin.value().ranks, static_cast<std::size_t>(cube.size()));
  EXPECT_EQ(profile.origin.value().shared_cores, cube.oversubscribed());
}

void expect_evidence(const Cube& cube, const Calibration& calibration) {
  ASSERT_EQ(calibration.measurements.size(), calibration.profile.links.size());
  for (std::size_t i = 0; i < calibration.measurements.size(); ++i) {
    const Measurements& measured = calibration.measurements[i];
    EXPECT_EQ(cube.link_class(measured.rank, measured.other),
              calibration.profile.links[i].link_class);
    EXPECT_EQ(measured.ping_pong.front().bytes, 8U);
    EXPECT_EQ(measured.exchange.back().bytes, 8192U);
  }
  ASSERT_EQ(std::ssize(calibration.edges.seconds), cube.dimensions());
  for (int j = 0; j < cube.dimensions(); ++j) {
    for (int rank = 0; rank < cube.size(); ++rank) {
      const int group = rank / calibration.edges.ranks_per_group;
      EXPECT_EQ(calibration.edges.seconds[j][group] > 0, (rank ^ (1 << j)) < cube.size());
    }
  }

  const PairSurvey& survey = calibration.survey.value();
  const std::size_t nodes = calibration.profile.origin->nodes;
  const std::size_t hosts = nodes > 1 ? nodes : cube.size();
  EXPECT_EQ(survey.hosts.size(), hosts);
  EXPECT_FALSE(nodes == 1 && cube.oversubscribed() && survey.comparable);
  EXPECT_EQ(survey.times.size(), hosts * (hosts - 1) / 2);
  for (const PairTimes& times : survey.times) {
    EXPECT_TRUE(times.short_seconds > 0 && times.long_seconds > 0);
  }
  EXPECT_THAT(to_html(calibration), HasSubstr("<h2>All pairs</h2>"));
}

TEST_P(Calibrate, GivesEveryRankOneProfileOfEveryLink) {
  if (cube.size() == 1) {
    EXPECT_TRUE(fails_with("needs two ranks", [&] { calibrate(cube); }));
    return;
  }
  std::vector<int> steps_left;
  CalibrationOptions options{.largest_bytes = 1};  // only rank 0's count
  if (cube.rank() == 0) options = {.all_pairs = true, .seconds_per_link = 0, .largest_bytes = 8192};
  options.progress = [&](auto, int done, int total) { steps_left.push_back(total - done); };
  const Calibration calibration = calibrate(cube, options);

  expect_complete(cube, calibration.profile);
  const std::size_t digest = std::hash<std::string>{}(to_json(calibration.profile));
  EXPECT_EQ(cube.shift(digest, 1), digest);
  Cube tuned{MPI_COMM_WORLD, Settings{.profile = calibration.profile, .transport = GetParam()}};
  EXPECT_EQ(tuned.allreduce(1, std::plus{}), cube.size());

  if (cube.rank() == 0) {
    expect_evidence(cube, calibration);
    EXPECT_GE(steps_left.size(), 5U);
  } else {
    EXPECT_TRUE(steps_left.empty());
    EXPECT_TRUE(fails_with("only rank 0", [&] { to_html(calibration); }));
  }
  for (std::size_t i = 0; i < steps_left.size(); ++i) {
    EXPECT_EQ(steps_left[i], static_cast<int>(steps_left.size() - 1 - i));
  }
}

TEST_P(Calibrate, AForeignProfileChangesTheChoiceButNoBit) {
  std::vector<double> in(1000);
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = 1.0 / double(3 + i + 7 * cube.rank());
  std::vector<double> expected(in.size());
  cube.allreduce(in, expected, std::plus{});

  std::set<std::string_view> winners;
  for (const auto& [tau, mu] : {std::pair{1.0, 0.0}, {0.0, 1.0}, {0.0, 0.0}, {1e9, 1e9}}) {
    Profile profile{.gamma = mu};
    for (const Transport transport : {Transport::shm, Transport::mpi}) {
      profile.links.push_back({LinkClass::node, transport, tau, mu, {{0, tau, mu}}, tau});
    }
    Cube foreign{MPI_COMM_WORLD, Settings{.profile = profile, .transport = GetParam()}};
    std::vector<double> out(in.size());
    foreign.allreduce(in, out, std::plus{});
    EXPECT_EQ(out, expected);
    winners.insert(explain(foreign, "allreduce", 8 * in.size()).candidates[0].algorithm);
  }
  EXPECT_EQ(winners.size() > 1, cube.size() > 1);
}

TEST_P(Calibrate, FailsOnAllRanksAndLeavesTheCubeUsable) {
  if (cube.size() == 1) return;
  EXPECT_TRUE(fails_with("largest_bytes", [&] { calibrate(cube, {.largest_bytes = 100}); }));
  EXPECT_TRUE(fails_with("seconds_per_link", [&] { calibrate(cube, {.seconds_per_link = -1}); }));
  const auto cancel = [](auto, int, int) { throw std::runtime_error{"cancelled"}; };
  EXPECT_TRUE(fails_with("cancelled", [&] { calibrate(cube, {.progress = cancel}); }));
  EXPECT_EQ(cube.allreduce(1, std::plus{}), cube.size());
}

}  // namespace
}  // namespace xorcube
