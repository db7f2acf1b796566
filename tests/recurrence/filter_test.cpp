#include <rapidcheck.h>

#include <limits>
#include <numbers>

#include <xorcube/filter.hpp>

#include "array/blocks.hpp"
#include "support/cube_test.hpp"
#include "support/each_target.hpp"
#include "support/error_message.hpp"
#include "support/recurrence_cases.hpp"

namespace xorcube {
namespace {

using test::Cut;
using Sections = std::vector<Section>;

XORCUBE_CUBE_SUITE(Filter);

/// `cutoff` is a fraction of the Nyquist frequency.
Sections butterworth(int order, double cutoff, bool high_pass = false) {
  const double k = std::tan(std::numbers::pi * cutoff / 2);
  Sections sections;
  for (int odd = order - 1; odd > 0; odd -= 2) {
    const double damping = 2 * std::sin(odd * std::numbers::pi / (2 * order)) * k;
    const double a0 = 1 + damping + k * k;
    const double b0 = (high_pass ? 1 : k * k) / a0;
    sections.push_back({b0, high_pass ? -2 * b0 : 2 * b0, b0, 1, 2 * (k * k - 1) / a0,
                        (1 - damping + k * k) / a0});
  }
  return sections;
}

template <class Precision, class T>
std::vector<Precision> serial(const Sections& sections, const std::vector<T>& signal,
                              std::size_t channels = 1) {
  std::vector<Precision> y(signal.begin(), signal.end());
  for (const Section& section : sections) {
    const auto [b0, b1, b2, a0, a1, a2] = section;
    std::vector<std::array<Precision, 2>> states(channels);
    for (std::size_t i = 0; i < y.size(); ++i) {
      auto& z = states[i % channels];
      const Precision x = y[i];
      y[i] = b0 * x + z[0];
      z = {b1 * x - a1 * y[i] + z[1], b2 * x - a2 * y[i]};
    }
  }
  return y;
}

void check_accuracy(Cube& cube, const Sections& sections, const std::vector<double>& signal,
                    unsigned seed, std::size_t channels = 1) {
  const auto truth = serial<long double>(sections, signal, channels);
  const Cut cut{cube, signal.size() / channels, seed};
  auto y = cut(signal, channels);
  filter(cube, sections, y, y, {channels});
  EXPECT_LE(test::largest_error(y, cut(truth, channels)),
            6 * test::largest_error(serial<double>(sections, signal, channels), truth))
      << "a2 = " << sections[0][5] << ", cut " << seed << ", channels " << channels;
}

std::array<std::vector<double>, 2> apart_and_in_place(Cube& cube, const Sections& sections,
                                                      const std::vector<double>& block) {
  std::array results{block, block};
  filter(cube, sections, block, results[0]);
  filter(cube, sections, results[1], results[1]);
  return results;
}

TEST_P(Filter, WritesALongOutputAlikeAtAnyAddress) {
  const Sections sections = butterworth(2, 0.1);
  auto signal = test::uniform<double>(cube.rank() == 0 ? 1'100'004 : 6, -1, 1, 1);
  std::vector<double> room(signal.size() + 3);
  const std::span out = std::span{room}.subspan(3);
  for (const std::size_t channels : {1, 3}) {
    filter(cube, sections, signal, out, {channels});
    filter(cube, sections, signal, signal, {channels});
    EXPECT_TRUE(std::ranges::equal(out, signal));
  }
}

TEST_P(Filter, IsAccurateWithPolesNearTheUnitCircle) {
  const auto signal = test::uniform<double>(30'011, 99, 101, 1);
  unsigned seed = 0;
  for (const double cutoff : {0.5, 0.02, 1e-3, 1e-5}) {
    check_accuracy(cube, butterworth(8, cutoff), signal, 0);
    check_accuracy(cube, butterworth(4, cutoff, true), signal, ++seed);
  }
}

TEST_P(Filter, TakesAnyChannels) {
  EXPECT_TRUE(rc::check([&](unsigned seed) {
    const std::size_t channels = 1 + seed % 21;
    const auto signal = test::uniform<double>(channels * (50 + seed / 21 % 700), -1, 1, seed);
    check_accuracy(cube, butterworth(2 + seed / 5 % 2 * 2, 0.1), signal, seed, channels);
  }));
}

TEST_P(Filter, RoundsFloatsOnceOnEveryTarget) {
  const Sections sections = butterworth(6, 0.01);
  const auto signal = test::uniform<float>(3 * 4001, 0, 1, 1);
  const auto truth = serial<long double>(sections, signal, 3);
  const Cut cut{cube, 4001, 0};
  test::on_each_target([&] {
    std::vector<float> y(cut(signal, 3).size());
    filter(cube, sections, cut(signal, 3), y, {.channels = 3});
    EXPECT_LE(test::largest_error(y, cut(truth, 3)), 0x1.1p-25);
  });
}

TEST_P(Filter, RemembersAHugeSampleForAsLongAsItShows) {
  const Sections sections{{1, 0, 0, 1, -0.75, 0}};
  auto signal = test::uniform<double>(40'000, 1, 2, 1);
  for (std::size_t i = 100; i < signal.size(); i += 3001) signal[i] = 1e250;
  const Cut cut{cube, signal.size(), 1};
  const auto expected = cut(serial<double>(sections, signal));
  const auto close = [](double x, double truth) { return std::abs(x - truth) < 1e-13 * truth; };
  for (const auto& y : apart_and_in_place(cube, sections, cut(signal)))
    EXPECT_TRUE(std::ranges::equal(y, expected, close));
}

TEST_P(Filter, LeavesWhatPrecedesNaNOrInfinity) {
  using Limits = std::numeric_limits<double>;
  const Sections sections = butterworth(4, 0.5);
  for (const double odd : {Limits::quiet_NaN(), Limits::infinity()}) {
    auto signal = test::uniform<double>(40'000, -1, 1, 1);
    signal[20'100] = odd;
    const Cut cut{cube, signal.size(), 0};
    const auto expected = cut(serial<double>(sections, signal));
    const auto close = [](double x, double truth) {
      return std::isfinite(truth) ? std::abs(x - truth) < 1e-14 : !std::isfinite(x);
    };
    for (const auto& y : apart_and_in_place(cube, sections, cut(signal)))
      EXPECT_TRUE(std::ranges::equal(y, expected, close));
  }
}

TEST_P(Filter, ContinuesFromItsFinalState) {
  const Sections sections = butterworth(4, 0.05);
  const auto signal = test::uniform<double>(2 * 5000, -1, 1, 1);
  const auto truth = serial<long double>(sections, signal, 2);
  std::vector<double> state(2 * 2 * 2);
  std::size_t done = 0;
  unsigned seed = 0;
  for (const std::size_t rows : {3000, 1, 0, 1999}) {
    const Cut cut{cube, rows, seed++};
    auto y = cut(std::vector(signal.begin() + done, signal.end()), 2);
    filter(cube, sections, y, y, {2, state});
    EXPECT_LE(test::largest_error(y, cut(std::vector(truth.begin() + done, truth.end()), 2)),
              1e-14);
    done += 2 * rows;
  }
}

// A filter that passes a slow ramp does so with no delay, and the padding continues the ramp.
TEST_P(Filter, HasZeroPhaseForwardAndBackward) {
  const Sections sections = butterworth(2, 0.5);
  const std::size_t rows = 6007;
  auto signal = test::uniform<double>(2 * rows, -1, 1, 1);
  for (std::size_t i = 0; i < rows; ++i) signal[2 * i] = 5 + 1e-3 * static_cast<double>(i);
  auto twice = serial<double>(sections, signal, 2);
  std::ranges::reverse(twice);
  twice = serial<double>(sections, twice, 2);
  std::ranges::reverse(twice);

  for (unsigned seed = 0; seed < test::cut_seeds; ++seed) {
    const Cut cut{cube, rows, seed};
    auto y = cut(signal, 2);
    filter_zero_phase(cube, sections, y, y, 2);
    const std::size_t first = cube.exscan(y.size(), std::size_t{0}, std::plus{});
    bool right = true;
    for (std::size_t i = first; i < first + y.size(); ++i) {
      if (i % 2 == 0) right = right && std::abs(y[i - first] - signal[i]) < 1e-5;
      if (i > 200 && i < 2 * rows - 200) right = right && std::abs(y[i - first] - twice[i]) < 1e-13;
    }
    EXPECT_TRUE(right) << "cut " << seed;
  }
}

TEST_P(Filter, ThrowsOnAllRanksIfOneCannotStart) {
  const Sections good = butterworth(2, 0.5);
  const Sections integrator{{1, 0, 0, 1, -1, 0}};
  const Sections unscaled{{1, 0, 0, 2, -1, 0}};
  std::vector y(cube.rank() == cube.size() / 2 ? 9 : 0, 1.0);
  std::vector state(3, 0.0);
  using test::fails_with;
  EXPECT_TRUE(fails_with("no sections", [&] { filter(cube, {}, y, y); }));
  EXPECT_TRUE(fails_with("a0 = 2", [&] { filter(cube, unscaled, y, y); }));
  EXPECT_TRUE(fails_with("whole rows of 2", [&] { filter(cube, good, y, y, {2}); }));
  EXPECT_TRUE(fails_with("state has 3", [&] { filter(cube, good, y, y, {1, state}); }));
  EXPECT_TRUE(fails_with("pole at 1", [&] { filter_zero_phase(cube, integrator, y, y); }));
  EXPECT_TRUE(fails_with("more than 9 samples", [&] { filter_zero_phase(cube, good, y, y); }));
  EXPECT_EQ(y, std::vector(y.size(), 1.0));
}

}  // namespace
}  // namespace xorcube
