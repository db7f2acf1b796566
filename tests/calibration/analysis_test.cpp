// The parts of calibration that need no ranks, on made-up machines.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "calibration/all_pairs.hpp"
#include "calibration/contention.hpp"
#include "calibration/ladder.hpp"
#include "calibration/slow_links.hpp"
#include "model/fit.hpp"

namespace xorcube::calibration {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Hosts whose links all take about 2 µs and 100 µs.
PairSurvey healthy(std::size_t hosts) {
  PairSurvey survey{.long_bytes = 1 << 20};
  std::minstd_rand random;
  std::uniform_real_distribution<float> noise{1.0F, 1.2F};
  for (std::size_t host = 0; host < hosts; ++host) {
    survey.hosts.push_back(std::string{"n"}.append(std::to_string(host)));
    for (std::size_t other = 0; other < host; ++other) {
      survey.times.push_back({2e-6F * noise(random), 1e-4F * noise(random)});
    }
  }
  return survey;
}

void throttle(PairSurvey& survey, std::size_t host, float factor) {
  for (std::size_t other = 0; other < survey.hosts.size(); ++other) {
    if (other != host) survey.times[PairSurvey::index_of(host, other)].long_seconds *= factor;
  }
}

Calibration calibration_with(PairSurvey survey) {
  const std::vector<Segment> segments{{0, 2e-6, 2e-10}, {5000, 6e-6, 1e-10}};
  const auto samples = climb_ladder(
      16 << 20, [&](std::size_t bytes) { return seconds_for(segments, double(bytes)); });
  const Link link{.tau = 2e-6,
                  .mu = 1e-10,
                  .segments = segments,
                  .gap = 3e-7,
                  .exchange_segments = segments,
                  .contention = 2.5,
                  .accuracy = Accuracy{{1.9e-6, 2.2e-6}, {9.5e-11, 1.01e-10}, 0.02, 0.3}};
  name_the_slow(survey);
  return {{{link}, 3e-11, {{"scan", {{0, 0, 5e-11}}}}, Origin{"n0", "Some MPI", 2, 2}},
          {{0, 1, samples, samples}},
          {1 << 20, 1, {{1e-4, 1e-4}}},
          std::move(survey)};
}

TEST(Ladder, ClosesInOnAChangeOfProtocol) {
  const std::vector<Segment> truth{{0, 2e-7, 1e-10}, {4040, 2e-6, 1e-10}};
  const auto samples =
      climb_ladder(1 << 20, [&](std::size_t bytes) { return seconds_for(truth, double(bytes)); });
  EXPECT_EQ(samples.front().bytes, 8U);
  EXPECT_EQ(samples.back().bytes, 1U << 20);
  const auto fitted = model::fit_segments(samples);
  ASSERT_EQ(fitted.size(), 2U);
  EXPECT_NEAR(double(fitted[1].from_bytes), 4040, 60);
}

TEST(Ladder, StopsEarlyOnANarrowLinkButNotOnALongOne) {
  const auto top = [](double tau, double mu) {
    return climb_ladder(64 << 20, [=](std::size_t m) { return tau + mu * double(m); }).back().bytes;
  };
  EXPECT_LT(top(5e-5, 8e-9), 4U << 20);
  EXPECT_EQ(top(5e-5, 8e-7), 1U << 20);
  EXPECT_EQ(top(0.05, 1e-9), 64U << 20);
}

TEST(Ladder, StaysShortAndAscendingAmidNoise) {
  std::minstd_rand random;
  const auto samples =
      climb_ladder(4096, [&](std::size_t) { return 1e-9 * double(random() % 999 + 1); });
  EXPECT_LE(samples.size(), 30U);
  EXPECT_EQ(std::ranges::adjacent_find(samples, std::greater_equal{}, &Sample::bytes),
            samples.end());
}

TEST(Contention, NeedsMoreThanOnePairAndIsNeverAGain) {
  const Link link{.exchange_segments = {{0, 0, 1}}};
  const auto contention = [&](std::size_t ranks, double seconds) {
    const LinkKind kind{link.link_class, link.transport};
    return LoadedEdges{{.bytes = 100}, {{kind, {ranks, seconds}}}}.contention_of(link);
  };
  EXPECT_EQ(contention(8, 300), 3);
  EXPECT_EQ(contention(8, 90), 1);
  EXPECT_EQ(contention(2, 300), 1);
}

TEST(Tournament, EveryPairMeetsOnceInRoundsOfDisjointPairs) {
  for (int players = 2; players <= 40; ++players) {
    std::multiset<std::size_t> met;
    for (int round = 0; round < tournament_rounds(players); ++round) {
      for (int player = 0; player < players; ++player) {
        const auto other = opponent_of(player, round, players);
        if (!other) continue;
        ASSERT_EQ(opponent_of(*other, round, players), player);
        if (player <= *other) met.insert(PairSurvey::index_of(player, *other));
      }
    }
    EXPECT_LE(tournament_rounds(players), players);
    ASSERT_EQ(met.size(), PairSurvey::index_of(players, 0));
    for (std::size_t i = 0; i < met.size(); ++i) ASSERT_EQ(met.count(i), 1U);
  }
}

TEST(SlowLinks, OneSlowHostTakesTheBlameForItsLinks) {
  for (const std::size_t hosts : {3, 4, 50}) {
    PairSurvey survey = healthy(hosts);
    throttle(survey, 1, 8);
    name_the_slow(survey);
    ASSERT_EQ(survey.slow_hosts.size(), 1U) << hosts;
    EXPECT_EQ(survey.slow_hosts[0].host, 1U);
    EXPECT_NEAR(survey.slow_hosts[0].slowdown.long_messages, 8, 8 * 0.2);  // the noise
    EXPECT_TRUE(survey.slow_links.empty());
  }
}

TEST(SlowLinks, ASlowLinkBlamesNeitherHost) {
  PairSurvey survey = healthy(4);
  survey.times[PairSurvey::index_of(3, 1)].short_seconds *= 5;
  survey.times[PairSurvey::index_of(0, 2)].long_seconds *= 20;
  name_the_slow(survey);
  EXPECT_TRUE(survey.slow_hosts.empty());
  ASSERT_EQ(survey.slow_links.size(), 2U);
  EXPECT_EQ(survey.slow_links[0].other, 2U);
  EXPECT_EQ(survey.slow_links[1].host, 1U);
}

TEST(SlowLinks, AreSlowOnlyWithinTheirClass) {
  PairSurvey survey = healthy(8);
  for (std::size_t host = 0; host < 8; host += 2) {
    survey.times[PairSurvey::index_of(host, host + 1)] = {1e-7F, 1e-5F, LinkClass::shared_cache};
  }
  EXPECT_TRUE(find_slow_links(survey).empty());
}

TEST(SlowLinks, AreNotNamedAmongRanksThatMove) {
  PairSurvey survey = healthy(4);
  throttle(survey, 1, 8);
  survey.comparable = false;
  const std::string text = to_text(calibration_with(survey));
  EXPECT_THAT(text, HasSubstr("bind each rank to a core"));
  EXPECT_THAT(text, Not(HasSubstr("Slow")));
}

TEST(Summary, GivesTheFiguresAndWhatToActOn) {
  PairSurvey survey = healthy(4);
  Calibration calibration = calibration_with(survey);
  std::string text = to_text(calibration);
  EXPECT_THAT(text,
              HasSubstr("network over mpi  2 µs ±10%  100 ps ±5%    10 GB/s  19.5 KiB  300 ns"));
  EXPECT_THAT(text, HasSubstr("Of all 6 pairs, none is slower"));
  EXPECT_THAT(text, Not(HasSubstr("shared cores")));

  throttle(survey, 2, 10);
  calibration = calibration_with(survey);
  calibration.profile.origin->shared_cores = true;
  calibration.profile.links[0].accuracy->median_error = 0.4;
  calibration.measurements[0].steady = false;
  text = to_text(calibration);
  EXPECT_THAT(text, HasSubstr("Slow host n2: "));
  EXPECT_THAT(text, HasSubstr("shared cores"));
  EXPECT_THAT(text, HasSubstr("scatter by 40%"));
  EXPECT_THAT(text, HasSubstr("changed while it was timed"));
}

TEST(Report, StandsAloneAndKeepsNamesAsText) {
  PairSurvey survey = healthy(4);
  survey.hosts[2] = "<script>x</script>";
  throttle(survey, 2, 10);
  Calibration calibration = calibration_with(survey);
  calibration.profile.origin->host = survey.hosts[2];
  const std::string html = to_html(calibration);
  EXPECT_THAT(html, HasSubstr("<title>2 ranks, 8 B: recursive-doubling, "));
  EXPECT_THAT(html, HasSubstr("Slow host &lt;script&gt;"));
  for (const char* unwanted : {"<script", "src=", "href=", "url(", "nan", "∞"}) {
    EXPECT_THAT(html, Not(HasSubstr(unwanted)));
  }
}

TEST(Report, StaysReadableAtThousandsOfNodes) {
  PairSurvey survey = healthy(2000);
  for (std::size_t host = 0; host < 2000; host += 40) throttle(survey, host, 3);
  throttle(survey, 1234, 30);
  const Calibration calibration = calibration_with(std::move(survey));
  const std::string text = to_text(calibration);
  EXPECT_THAT(text, HasSubstr("51 slow hosts and 0 other slow links.\nSlow host n1234"));
  EXPECT_THAT(text, HasSubstr("And 41 more slow hosts."));
  EXPECT_LT(to_html(calibration).size(), 1'700'000U);
}

}  // namespace
}  // namespace xorcube::calibration
