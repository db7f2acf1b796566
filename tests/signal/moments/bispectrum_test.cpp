#include <gmock/gmock.h>

#include <complex>
#include <numbers>

#include <xorcube/bispectrum.hpp>

#include "array/blocks.hpp"
#include "signal/local_fft.hpp"
#include "signal/moments/reference.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube::test {
namespace {

using namespace signal;
using Complex = std::complex<long double>;
constexpr long double pi = std::numbers::pi_v<long double>;

XORCUBE_CUBE_SUITE(BispectrumTest);

#define SKIP_WITHOUT_FFTW() \
  if (!has_fftw()) GTEST_SKIP() << "built without FFTW"

/// exp(−2πi·k/n) for k from 0 to n − 1.
std::vector<Complex> roots_of(std::int64_t n) {
  std::vector<Complex> roots(n);
  for (std::int64_t k = 0; k < n; ++k) roots[k] = std::polar(1.0L, -2 * pi * k / n);
  return roots;
}

long double weight(LagWindow window, long double u) {
  if (window == LagWindow::rectangular) return 1;
  if (window == LagWindow::sasaki) return std::sin(pi * u) / pi + (1 - u) * std::cos(pi * u);
  return u < 0.5 ? 1 - 6 * u * u + 6 * u * u * u : 2 * (1 - u) * (1 - u) * (1 - u);
}

/// On all ranks.
template <class T>
std::vector<double> magnitudes(Cube& cube, const FrequencyGrid<T>& grid) {
  const std::size_t n = grid.frequencies.size();
  std::vector<double> all(n * n);
  std::ranges::transform(grid.values, all.begin() + grid.first_row * n,
                         [](T value) { return std::abs(value); });
  cube.allreduce(all, all, std::plus{});
  return all;
}

TEST_P(BispectrumTest, MatchesTheWindowedDoubleSum) {
  SKIP_WITHOUT_FFTW();
  const std::vector<double> x = skewed_noise(61, 1, 50);
  constexpr std::int64_t lag = 4;
  const Segments segments{25, 7};
  const Definition c3{x, {.statistic = Statistic::cumulants, .segments = segments}};
  for (const auto& [window, n] :
       {std::pair{LagWindow::parzen, 16}, {LagWindow::sasaki, 10}, {LagWindow::rectangular, 9}}) {
    const Bispectrum b =
        bispectrum(cube, Cut{cube, x.size(), 3}(x),
                   {.max_lag = lag, .window = window, .frequencies = n, .segments = segments});
    const std::vector<Complex> roots = roots_of(n);
    std::vector<Complex> expected(b.values.size());
    for (std::int64_t i = -lag; i <= lag; ++i) {
      for (std::int64_t j = -lag; j <= lag; ++j) {
        if (std::abs(i - j) > lag) continue;
        long double term = c3({i, j});
        for (const auto t : {i, j, i - j}) term *= weight(window, 1.0L * std::abs(t) / lag);
        for (std::size_t k = 0; k < expected.size(); ++k) {
          expected[k] += term * roots[((b.first_row + k / n) * (i + n) + k % n * (j + n)) % n];
        }
      }
    }
    for (std::size_t k = 0; k < expected.size(); ++k) {
      EXPECT_LT(std::abs(Complex{b.values[k]} - expected[k]), 1e-14) << n << ' ' << k;
    }
    EXPECT_EQ(cube.allreduce(b.values.size(), std::plus{}), n * n);
  }
}

TEST_P(BispectrumTest, BicoherenceMatchesItsDefinitionAtAnyScale) {
  SKIP_WITHOUT_FFTW();
  for (const auto& [n, scale] : {std::pair{12, 1e80}, {9, 1e-80}}) {
    std::vector<double> x = skewed_noise(400, 2, 10);
    for (double& sample : x) sample *= scale;
    const Bicoherence b = bicoherence(cube, Cut{cube, x.size(), 4}(x), {.segment = 1U * n});
    const Definition centred{x, {.statistic = Statistic::cumulants, .segments = {n, n / 2U}}};
    const std::vector<Complex> roots = roots_of(n);
    std::vector<std::vector<Complex>> spectra;
    for (const auto& segment : centred.segments()) {
      std::vector<Complex>& spectrum = spectra.emplace_back(n);
      for (int t = 0; t < n; ++t) {
        const long double tapered = segment[t] / scale * (1 - roots[t].real()) / 2;
        for (int k = 0; k < n; ++k) spectrum[k] += tapered * roots[k * t % n];
      }
    }
    for (std::size_t k = 0; k < b.values.size(); ++k) {
      const std::size_t k1 = b.first_row + k / n, k2 = k % n;
      Complex triple = 0;
      long double pair_power = 0, sum_power = 0;
      for (const auto& spectrum : spectra) {
        triple += spectrum[k1] * spectrum[k2] * std::conj(spectrum[(k1 + k2) % n]);
        pair_power += std::norm(spectrum[k1] * spectrum[k2]);
        sum_power += std::norm(spectrum[(k1 + k2) % n]);
      }
      EXPECT_NEAR(b.values[k], double(std::norm(triple) / pair_power / sum_power), 1e-13);
    }
  }
}

TEST_P(BispectrumTest, QuadraticPhaseCouplingShowsOnlyWhenThePhasesAdd) {
  SKIP_WITHOUT_FFTW();
  constexpr std::size_t n = 64, k1 = 13, k2 = 5;
  const auto waves = [&](bool coupled) {
    std::mt19937 random{1};
    const auto turn = [&] { return std::ldexp(random(), -32); };
    std::vector<double> x;
    for (int segment = 0; segment < 256; ++segment) {
      const double a = turn(), b = turn(), c = coupled ? a + b : turn();
      for (double t = 0; t < 1; t += 1.0 / n) {
        const auto wave = [&](double k, double phase) {
          return std::cos(2 * std::numbers::pi * (k * t + phase));
        };
        x.push_back(wave(k1, a) + wave(k2, b) + wave(k1 + k2, c) + turn());
      }
    }
    return Cut{cube, x.size(), 0}(x);
  };
  const std::vector<double> coupled = waves(true), independent = waves(false);

  const BispectrumOptions options{.max_lag = 31, .sample_rate = 128, .segments = {n}};
  const Bispectrum spectrum = bispectrum(cube, coupled, options);
  const std::vector<double> with = magnitudes(cube, spectrum);
  std::size_t peak = 0;
  for (std::size_t row = 0; row < n / 2; ++row) {
    for (std::size_t k = row * n; k <= row * n + row && k % n + row < n / 2; ++k) {
      if (with[k] > with[peak]) peak = k;
    }
  }
  EXPECT_EQ(spectrum.frequencies[peak / n], 2 * k1);
  EXPECT_EQ(spectrum.frequencies[peak % n], 2 * k2);
  EXPECT_EQ(spectrum.frequencies[n / 2], -64);
  EXPECT_LT(std::ranges::max(magnitudes(cube, bispectrum(cube, independent, options))),
            with[peak] / 8);

  const Bicoherence coherent = bicoherence(cube, coupled, {n, 0});
  EXPECT_GT(magnitudes(cube, coherent)[peak], 0.97);
  EXPECT_LT(magnitudes(cube, bicoherence(cube, independent, {n, 0}))[peak], 0.02);
  const std::string picture = draw(cube, coherent);
  EXPECT_EQ(picture.find("0.2031, 0.07812: 0.9") != std::string::npos, cube.rank() == 0);
}

TEST_P(BispectrumTest, SilenceGivesZeros) {
  SKIP_WITHOUT_FFTW();
  const std::vector<double> x(40, 7.0);
  EXPECT_THAT(bicoherence(cube, x, {8}).values, testing::Each(0.0));
  EXPECT_THAT(bispectrum(cube, x, {0}).values, testing::Each(0.0));
}

TEST_P(BispectrumTest, BadOptionsFailOnAllRanks) {
  const std::vector<double> x = Cut{cube, 100, 0}(skewed_noise(100, 3));
  const auto refused = [&](std::string_view text, const BispectrumOptions& options) {
    return fails_with(has_fftw() ? text : "FFTW", [&] { (void)bispectrum(cube, x, options); });
  };
  EXPECT_TRUE(refused("bispectrum: a signal of 100 samples has no lag 100", {100}));
  EXPECT_TRUE(refused("at least 21 frequencies", {.max_lag = 10, .frequencies = 20}));
  EXPECT_TRUE(refused("sample rate", {.sample_rate = 0}));
  EXPECT_TRUE(refused("--max-lag", {.max_lag = 99, .memory_limit = 100'000}));
  SKIP_WITHOUT_FFTW();
  EXPECT_TRUE(fails_with("only one of 80", [&] { (void)bicoherence(cube, x, {80}); }));
  EXPECT_TRUE(fails_with(
      "--segment", [&] { (void)bicoherence(cube, x, {.segment = 50, .memory_limit = 50'000}); }));
}

TEST_P(BispectrumTest, RoomIsCheckedWithoutTheSamples) {
  SKIP_WITHOUT_FFTW();
  const auto refused = [&](std::string_view text, std::uint64_t samples, const auto& options) {
    return fails_with(text, [&] { require_room(cube, samples, options); });
  };
  EXPECT_NO_THROW(require_room(cube, 1000, BispectrumOptions{}));
  EXPECT_NO_THROW(require_room(cube, 1000, BicoherenceOptions{}));
  EXPECT_TRUE(refused("--max-lag", 4'000'000, BispectrumOptions{.max_lag = 1'000'000}));
  EXPECT_TRUE(refused("--segment", 4'000'000, BicoherenceOptions{.segment = 2'000'000}));
  EXPECT_TRUE(refused("no lag fits", std::uint64_t{1} << 50, BispectrumOptions{}));
  EXPECT_TRUE(refused("no segment fits", std::uint64_t{1} << 50, BicoherenceOptions{}));
}

}  // namespace
}  // namespace xorcube::test
