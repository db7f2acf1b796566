// By default, every estimate is as accurate as its own terms allow.
#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <numeric>

#include <xorcube/moments.hpp>

#include "array/blocks.hpp"
#include "signal/moments/lag_sums.hpp"
#include "signal/moments/reference.hpp"
#include "support/cube_test.hpp"

namespace xorcube::test {
namespace {

using namespace signal;

XORCUBE_CUBE_SUITE(MomentAccuracy);

/// Noise, after `change` has had each sample and its place from 0 to 1.
template <class Change>
std::vector<double> shaped(std::size_t count, Change change) {
  std::vector<double> x = skewed_noise(count, 1);
  for (std::size_t n = 0; n < count; ++n) x[n] = change(x[n], double(n) / double(count));
  return x;
}

using Estimator = std::function<std::vector<double>(const std::vector<double>&, Summation)>;

Estimator own_share(Cube& cube, MomentOptions options) {
  return [&cube, options](const std::vector<double>& x, Summation summation) mutable {
    options.summation = summation;
    const Moments found = moments(cube, Cut{cube, x.size(), 0}(x), options);
    const std::span values = found.share(options.order).values;
    return std::vector(values.begin(), values.end());
  };
}

/// From order 3 up, only rows of thousands of entries are worth guarding. These few rows start and
/// end in the middle of one.
Estimator wide_rows(int order) {
  return [order](std::vector<double> x, Summation summation) {
    using namespace higher_order;
    const std::size_t count = x.size();
    const Problem problem{"test", count, {.order = order, .summation = summation}};
    const std::array<std::uint64_t, 3> lags{order == 4 ? 3100U : 0U, 3000, 700};
    const std::array runs{signal::Run{index_of(std::span{lags}.last(order - 1)), 13'500}};
    std::vector<double> sums(runs[0].count);
    x.resize(Stretch::padded(problem, count));
    LagSums{problem, order, runs, sums}.estimate_from({std::span{x}.first(count), count});
    return sums;
  };
}

struct Job {
  std::size_t samples;
  int order;
  Estimator estimate;
};

/// Each is large enough for transforms. The second has a last stretch shorter than its lags.
std::vector<Job> jobs(Cube& cube) {
  std::vector<Job> all{
      {8000, 2, own_share(cube, {.order = 2, .partition = Partition::lags})},
      {16'500, 2, own_share(cube, {.order = 2, .max_lag = 1500, .partition = Partition::samples})},
      {1000, 3, own_share(cube, {.order = 3, .max_lag = 250, .unbiased = true})}};
  if (cube.size() == 1) all.insert(all.end(), {{8000, 3, wide_rows(3)}, {8192, 4, wide_rows(4)}});
  return all;
}

/// Those that differ from products by more than `tolerance` of their terms' magnitudes.
std::size_t inaccurate_entries(const Estimator& estimate, std::vector<double> x, double tolerance) {
  const auto found = estimate(x, Summation::automatic);
  const auto expected = estimate(x, Summation::products);
  for (double& sample : x) sample = std::abs(sample);
  const auto magnitudes = estimate(x, Summation::products);
  std::size_t count = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!(std::abs(found[i] - expected[i]) <= tolerance * magnitudes[i])) ++count;
  }
  return count;
}

TEST_P(MomentAccuracy, SmallEntriesKeepTheirDigits) {
  using Shape = double (*)(double, double);
  const std::vector<std::pair<const char*, Shape>> shapes{
      {"spike", [](double x, double t) { return t == 0.25 ? 1e12 : x; }},
      {"decay", [](double x, double t) { return x * std::exp(-150 * t); }},
      {"late onset", [](double x, double t) { return t > 0.99 ? x : 1e-9 * x; }},
      {"two levels", [](double x, double) { return x > 2.9 ? x : 1e-20 * x; }},
      {"heavy tails", [](double x, double) { return 1 / (x * x * x); }},
      {"sparse", [](double x, double) { return x > 2.9 ? x : 0; }}};
  for (const auto& [count, order, estimate] : jobs(cube)) {
    for (const auto& [name, shape] : shapes) {
      EXPECT_EQ(inaccurate_entries(estimate, shaped(count, shape), 2e-14), 0U)
          << name << ", " << count << " samples";
    }
  }
}

TEST_P(MomentAccuracy, SumsOfWholeNumbersAreExact) {
  for (const auto& [count, order, estimate] : jobs(cube)) {
    // The second brings the largest sum close to 2^53.
    for (const double scale : {3.0, std::pow(0x1p53 / double(count), 1.0 / order) / 2}) {
      const auto x = shaped(count, [=](double value, double) { return std::round(scale * value); });
      EXPECT_EQ(inaccurate_entries(estimate, x, 0), 0U) << scale << ", " << count;
    }
  }
}

TEST_P(MomentAccuracy, TheMeanOfWholeNumbersIsCorrectlyRounded) {
  std::vector<double> x = shaped(999, [](double value, double) { return std::round(1e4 * value); });
  x.back() += 1 - std::reduce(x.begin(), x.end());
  for (const Partition partition : {Partition::lags, Partition::samples}) {
    for (const std::uint64_t length : {999, 333, 27}) {
      const MomentOptions options{.order = 1, .segments = {length}, .partition = partition};
      EXPECT_EQ(moments(cube, Cut{cube, x.size(), 0}(x), options).at(cube, {}), 1.0 / 999);
    }
  }
}

}  // namespace
}  // namespace xorcube::test
