#include "model/fit.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "support/error_message.hpp"

namespace xorcube::model {
namespace {

const std::vector<Segment> one_line{{0, 2e-6, 1e-9}};
/// Eager, then rendezvous, then out of cache.
const std::vector<Segment> three_protocols{
    {0, 2e-7, 1.5e-10}, {4000, 2.5e-6, 6e-11}, {1'800'000, 0, 2e-10}};

/// Two sizes an octave from 8 B to 16 MiB, each time off by a relative `noise`.
std::vector<Sample> measure(const std::vector<Segment>& truth, double noise, unsigned seed = 1) {
  std::mt19937 random{seed};
  std::normal_distribution<double> normal;
  std::vector<Sample> samples;
  for (int step = 6; step <= 48; ++step) {
    const double bytes = std::round(std::exp2(step / 2.0));
    samples.push_back(
        {std::size_t(bytes), seconds_for(truth, bytes) * std::exp(noise * normal(random))});
  }
  return samples;
}

double median_error(const std::vector<Segment>& fitted, const std::vector<Segment>& truth) {
  std::vector<double> errors;
  for (double bytes = 9; bytes < 3e7; bytes *= 1.13) {
    errors.push_back(std::abs(seconds_for(fitted, bytes) / seconds_for(truth, bytes) - 1));
  }
  return median(errors);
}

TEST(Fit, RecoversAnExactLineAsOneSegment) {
  const auto samples = measure(one_line, 0);
  const auto segments = fit_segments(samples);
  ASSERT_EQ(segments.size(), 1U);
  for (const Segment& line : {segments[0], fit_line(samples)}) {
    EXPECT_NEAR(line.tau, 2e-6, 1e-15);
    EXPECT_NEAR(line.mu, 1e-9, 1e-18);
  }
}

TEST(Fit, FindsWhereTheProtocolChanges) {
  const auto segments = fit_segments(measure(three_protocols, 0.01));
  ASSERT_EQ(segments.size(), 3U);
  EXPECT_GT(segments[1].from_bytes, 2896U);
  EXPECT_LE(segments[1].from_bytes, 4096U);
  EXPECT_GT(segments[2].from_bytes, 1'482'910U);
  EXPECT_LE(segments[2].from_bytes, 2'097'152U);
  EXPECT_NEAR(segments[1].tau, 2.5e-6, 1e-7);
  EXPECT_NEAR(segments[2].mu, 2e-10, 1e-11);
}

TEST(Fit, TheSingleLineGivesTheSustainedRateOfALinkThatAllowsBursts) {
  auto samples = measure({{0, 1e-5, 5e-10}}, 0.02);
  for (auto& [bytes, seconds] : samples) seconds += 8e-9 * std::max(0.0, double(bytes) - 32768);
  EXPECT_NEAR(fit_line(samples).tau, 1e-5, 5e-7);
  EXPECT_NEAR(fit_line(samples).mu, 8.5e-9, 4e-10);
}

TEST(Fit, SeldomMistakesNoiseForAChange) {
  std::size_t segments = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    segments += fit_segments(measure(one_line, 0.05, seed)).size();
  }
  EXPECT_LE(segments, 26U);
}

TEST(Fit, IgnoresOutliersEvenAtTheEnds) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    for (const auto* truth : {&one_line, &three_protocols}) {
      auto samples = measure(*truth, 0.03, seed);
      for (const std::size_t i : {0, 7, 13, 24, 30, 42}) samples[i].seconds *= 4 + 10 * seed;
      const auto segments = fit_segments(samples);
      EXPECT_LT(median_error(segments, *truth), 0.03) << "seed " << seed;
      for (const double bytes : {8.0, 32768.0, 1e8}) {
        EXPECT_NEAR(seconds_for(segments, bytes) / seconds_for(*truth, bytes), 1, 0.15)
            << "seed " << seed << ", " << bytes << " bytes";
      }
    }
  }
}

TEST(Fit, IntervalsUsuallyHoldTheTruth) {
  int held = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Accuracy accuracy = assess_fit(measure(one_line, 0.05, seed));
    held += int{accuracy.tau.low <= 2e-6 && 2e-6 <= accuracy.tau.high};
    held += int{accuracy.mu.low <= 1e-9 && 1e-9 <= accuracy.mu.high};
    EXPECT_LT(accuracy.mu.high / accuracy.mu.low, 1.2);
    EXPECT_NEAR(accuracy.median_error, 0.04, 0.025);
  }
  EXPECT_GE(held, 34);
}

TEST(Fit, AHeldOutSampleCannotVouchForItself) {
  auto samples = measure(one_line, 0);
  samples[20].seconds *= 2;
  const auto errors = held_out_errors(samples);
  for (std::size_t i = 0; i < errors.size(); ++i) EXPECT_NEAR(errors[i], i == 20 ? -0.5 : 0, 1e-6);
}

TEST(Fit, AnyTimesGiveAValidProfile) {
  EXPECT_TRUE(rc::check([] {
    std::vector<Sample> samples(*rc::gen::inRange(1, 25));
    std::size_t bytes = 0;
    for (Sample& sample : samples) {
      sample = {bytes, 1e-9 * *rc::gen::inRange(1, 1'000'000)};
      bytes += *rc::gen::inRange(1, 100'000);
    }
    const Segment line = fit_line(samples);
    const Profile profile{{{.tau = line.tau,
                            .mu = line.mu,
                            .segments = fit_segments(samples),
                            .accuracy = assess_fit(samples)}}};
    RC_ASSERT(parse_profile(to_json(profile), "fitted") == profile);  // nothing is negative
  }));
}

TEST(Fit, RefusesWhatNoProbeGives) {
  for (const auto& samples :
       std::vector<std::vector<Sample>>{{}, {{8, 0}}, {{8, std::nan("")}}, {{16, 1}, {8, 1}}}) {
    EXPECT_TRUE(test::fails_with("positive times", [&] { fit_segments(samples); }));
  }
}

}  // namespace
}  // namespace xorcube::model
