#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <array>
#include <limits>

#include <xorcube/moments.hpp>

#include "array/blocks.hpp"
#include "signal/local_fft.hpp"
#include "signal/moments/reference.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube::test {
namespace {

using namespace signal;

XORCUBE_CUBE_SUITE(MomentsTest);

constexpr std::array partitions{Partition::lags, Partition::samples};

std::vector<Summation> summations() {
  if (!has_fftw()) return {Summation::products};
  return {Summation::products, Summation::transforms};
}

/// The largest error on any rank, in units of a term's size, among every `step`th entry of each
/// order. It is infinite unless the shares make up the packed arrays.
double worst_error(Cube& cube, const std::vector<double>& x, const MomentOptions& options,
                   unsigned cut = 0, std::size_t step = 1) {
  const Moments found = moments(cube, Cut{cube, x.size(), cut}(x), options);
  const Definition expected{x, options};
  constexpr double wrong = std::numeric_limits<double>::infinity();
  double worst = 0;
  std::size_t entries = 1;
  for (int order = 1; order <= options.order; ++order) {
    const auto [values, runs] = found.share(order);
    const double size = order == 1 ? std::abs(static_cast<double>(expected({}))) : 0;
    const double scale = std::max({size, expected.scale(order), 1e-300});
    std::size_t taken = 0;
    for (const signal::Run& run : runs) {
      for (std::size_t i = 0; i < run.count; ++i) {
        if (i % step != 0 && i + 1 != run.count) continue;
        const auto error = static_cast<double>(
            std::abs(values[taken + i] - expected(packed_lags(order, run.first + i))) / scale);
        worst = std::isnan(error) ? wrong : std::max(worst, error);
      }
      taken += run.count;
    }
    if (cube.allreduce(taken, std::plus{}) != entries || taken != values.size()) worst = wrong;
    entries = entries * (found.max_lag() + order) / order;
  }
  return cube.allreduce(worst, max);
}

TEST_P(MomentsTest, SmallCaseByHand) {
  const Moments m = moments(cube, listed<int>(cube, {{1, 2}, {}, {3}}), {.order = 4});
  EXPECT_THAT(m.gather(cube, 1), testing::ElementsAre(2));
  EXPECT_THAT(m.gather(cube, 2), testing::ElementsAre(14.0 / 3, 8.0 / 3, 1));
  EXPECT_THAT(m.gather(cube, 3), testing::ElementsAre(12, 14.0 / 3, 22.0 / 3, 1, 2, 3));
  EXPECT_EQ(m.at(cube, {-1, 1, 0}), 4);
  EXPECT_EQ(m.at(cube, {2, -1}), 0);
}

TEST_P(MomentsTest, AllLagsMatchTheDefiningSum) {
  for (const Partition partition : partitions) {
    for (const Summation summation : summations()) {
      for (const auto& [order, count] : {std::pair{2, 301}, {3, 67}, {4, 27}, {4, 1}}) {
        const MomentOptions options{.order = order, .partition = partition, .summation = summation};
        EXPECT_LT(worst_error(cube, skewed_noise(count, 1), options, order), 2e-14)
            << order << ' ' << int(partition) << ' ' << int(summation);
      }
    }
  }
}

TEST_P(MomentsTest, ThePapersSizesMatchInASample) {
  EXPECT_LT(worst_error(cube, skewed_noise(1024, 2), {.order = 3, .unbiased = true}, 0, 397),
            1e-13);
  EXPECT_LT(worst_error(cube, skewed_noise(130, 2), {.order = 4}, 0, 97), 2e-14);
}

TEST_P(MomentsTest, LongRecordsCrossStretchesAndBlocks) {
  const std::vector<double> x = skewed_noise(40'001, 3);
  for (const Summation summation : summations()) {
    const MomentOptions options{.order = 4, .max_lag = 5, .summation = summation};
    EXPECT_LT(worst_error(cube, x, options, 3, 29), 2e-14);
  }
  EXPECT_LT(worst_error(cube, x, {.order = 3, .max_lag = 150}, 0, 1999), 2e-14);
}

TEST_P(MomentsTest, UnbiasedTailsKeepTheirAccuracy) {
  const std::vector<double> x = skewed_noise(10'000, 4, 100);
  for (const Summation summation : summations()) {
    const MomentOptions options{.order = 2, .unbiased = true, .summation = summation};
    EXPECT_LT(worst_error(cube, x, options, 0, 499), 5e-15);
  }
}

TEST_P(MomentsTest, AnyOptionsAndBlocks) {
  const std::vector<Summation> ways = summations();
  // Every rank draws the same cases and reaches the same verdicts.
  EXPECT_TRUE(rc::check([&] {
    const auto pick = [](int low, int high) {
      return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
    };
    const int count = pick(1, 90);
    const int length = pick(0, 2) == 0 ? count : pick(1, count);
    MomentOptions options{.order = pick(1, 4)};
    options.max_lag = pick(0, std::min(length - 1, options.order == 4 ? 9 : 40));
    options.statistic = static_cast<Statistic>(pick(0, 2));
    options.unbiased = pick(0, 1) == 1;
    options.segments = {length, static_cast<std::uint64_t>(pick(0, length - 1))};
    options.partition = static_cast<Partition>(pick(0, 2));
    options.summation = ways[pick(0, 1) % ways.size()];
    RC_ASSERT(worst_error(cube, skewed_noise(count, count), options, pick(0, 20)) < 1e-13);
  }));
}

TEST_P(MomentsTest, FewSegmentsAreSharedByRanks) {
  for (const std::uint64_t overlap : {0, 40, 95}) {
    const MomentOptions options{.order = 4,
                                .max_lag = 6,
                                .statistic = Statistic::cumulants,
                                .segments = {100, overlap},
                                .partition = Partition::samples};
    EXPECT_LT(worst_error(cube, skewed_noise(310 - 2 * overlap, 5, 3), options, 4), 2e-14);
  }
}

TEST_P(MomentsTest, CumulantsIgnoreALargeOffset) {
  for (const Partition partition : partitions) {
    const MomentOptions options{
        .order = 4, .max_lag = 4, .statistic = Statistic::cumulants, .partition = partition};
    EXPECT_LT(worst_error(cube, skewed_noise(1001, 6, 1e12), options, 5), 2e-14);
  }
}

/// NIST's NumAcc4, whose decimal values a double holds to about 10^−9.
TEST_P(MomentsTest, CertifiedValuesUnderALargeOffset) {
  std::vector<double> x{10000000.2};
  for (int i = 0; i < 500; ++i) x.insert(x.end(), {10000000.1, 10000000.3});
  const Moments c = moments(cube, Cut{cube, x.size(), 0}(x),
                            {.order = 2, .max_lag = 1, .statistic = Statistic::cumulants});
  EXPECT_DOUBLE_EQ(c.at(cube, {}), 10000000.2);
  EXPECT_NEAR(std::sqrt(c.at(cube, {0}) * 1001 / 1000), 0.1, 1e-9);
  EXPECT_NEAR(c.at(cube, {1}) / c.at(cube, {0}), -0.999, 1e-10);
}

TEST_P(MomentsTest, AnyLagBySymmetry) {
  const std::vector<double> x = skewed_noise(30, 7);
  for (const Partition partition : partitions) {
    const MomentOptions options{.order = 4,
                                .max_lag = 20,
                                .statistic = Statistic::cumulants,
                                .unbiased = true,
                                .partition = partition};
    const Moments c = moments(cube, Cut{cube, x.size(), 0}(x), options);
    const Definition expected{x, options};
    for (const auto& [i, j, k] : {std::array{-3, 5, -11}, {0, -20, -1}, {2, 9, 9}, {-4, -4, 16}}) {
      EXPECT_NEAR(c.at(cube, {i, j, k}), double(expected({i, j, k})), 1e-13);
      EXPECT_NEAR(c.at(cube, {k, i}), double(expected({k, i})), 1e-13);
      EXPECT_NEAR(c.at(cube, {j}), double(expected({j})), 1e-13);
      EXPECT_EQ(cube.allreduce(c.find({i, j, k}) ? 1 : 0, std::plus{}), 1);
    }
    EXPECT_TRUE(fails_with("span 21", [&] { c.at(cube, {-1, 20}); }));
    EXPECT_TRUE(fails_with("orders 1 to 4", [&] { c.at(cube, {0, 0, 0, 0}); }));
  }
}

TEST_P(MomentsTest, DenseArrayHasEveryPermutation) {
  const std::vector<double> x = skewed_noise(19, 8);
  for (const Partition partition : partitions) {
    const Moments m =
        moments(cube, Cut{cube, x.size(), 0}(x), {.order = 4, .partition = partition});
    const Definition expected{x, {}};
    for (int order = 1; order <= 4; ++order) {
      const auto [first, count] = m.dense_block(order);
      std::vector<double> block(count, std::numeric_limits<double>::quiet_NaN());
      m.unfold(cube, order, block);
      EXPECT_EQ(first, cube.exscan(count, std::size_t{0}, std::plus{}));
      EXPECT_EQ(cube.allreduce(count, std::plus{}), std::pow(19, order - 1));
      std::size_t right = 0;
      for (std::size_t i = 0; i < count; ++i) {
        Lags lags;
        for (auto rest = first + i; std::ssize(lags) < order - 1; rest /= 19) {
          lags.push_back(static_cast<std::int64_t>(rest % 19));
        }
        if (std::abs(block[i] - expected(lags)) < 1e-13) ++right;
      }
      EXPECT_EQ(right, count) << "order " << order;
    }
  }
}

TEST_P(MomentsTest, ChoosesThePartitionThatSuits) {
  if (cube.size() == 1) GTEST_SKIP() << "one rank divides nothing";
  const auto choice = [&](std::size_t count, const MomentOptions& options) {
    return moments(cube, std::vector<double>(count / cube.size()), options).partition();
  };
  EXPECT_EQ(choice(400, {.order = 3}), Partition::lags);
  EXPECT_EQ(choice(100, {.order = 4}), Partition::lags);
  EXPECT_EQ(choice(200'000, {.order = 3, .max_lag = 7}), Partition::samples);
}

TEST_P(MomentsTest, BadInputFailsOnAllRanks) {
  std::vector<double> x = skewed_noise(20, 9);
  const auto refused = [&](std::string_view text, const MomentOptions& options) {
    return fails_with(text, [&] { (void)moments(cube, Cut{cube, x.size(), 0}(x), options); });
  };
  EXPECT_TRUE(refused("not 5", {.order = 5}));
  EXPECT_TRUE(refused("has no lag 20", {.max_lag = 20}));
  EXPECT_TRUE(refused("a segment of 8 samples has no lag 8", {.max_lag = 8, .segments = {8}}));
  EXPECT_TRUE(refused("20 samples, not 21", {.segments = {21}}));
  EXPECT_TRUE(refused("overlap by fewer", {.segments = {8, 8}}));
  if (cube.size() > 1) {
    EXPECT_TRUE(refused("ranks 0 and 1 differ", {.unbiased = cube.rank() == 1}));
  }
  for (const Partition partition : partitions) {
    x[17] = std::numeric_limits<double>::quiet_NaN();
    EXPECT_TRUE(refused("sample 17 is nan", {.partition = partition}));
    x[17] = -std::numeric_limits<double>::infinity();
    EXPECT_TRUE(refused("sample 17 is -inf", {.segments = {2, 1}, .partition = partition}));
    x[17] = 1e100;
    EXPECT_TRUE(refused("overflow at order 4", {.order = 4, .partition = partition}));
  }
  x.clear();
  EXPECT_TRUE(refused("no samples", {}));
}

TEST_P(MomentsTest, RefusalNamesTheLargestLagThatFits) {
  MomentOptions options{.order = 4, .memory_limit = 100'000'000};
  std::string message;
  try {
    require_room(cube, 3000, options, Form::packed);
  } catch (const Error& error) {
    message = error.what();
  }
  EXPECT_THAT(message, testing::HasSubstr("the result of 33.6 GiB"));
  const std::size_t flag = message.find("--max-lag ");
  ASSERT_NE(flag, std::string::npos);
  options.max_lag = std::stoull(message.substr(flag + 10));
  EXPECT_NO_THROW(require_room(cube, 3000, options, Form::packed));
  EXPECT_TRUE(fails_with("--packed", [&] { require_room(cube, 3000, options, Form::dense); }));
  ++*options.max_lag;
  EXPECT_TRUE(fails_with("too large", [&] { require_room(cube, 3000, options, Form::packed); }));

  // No machine has this much.
  EXPECT_TRUE(fails_with("--max-lag", [&] {
    (void)moments(cube, std::vector<double>(cube.rank() == 0 ? 1'000'000 : 0), {.order = 4});
  }));
}

}  // namespace
}  // namespace xorcube::test
