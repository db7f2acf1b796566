#include "model/moments_cost.hpp"

#include <gtest/gtest.h>

namespace xorcube {
namespace {

MomentsCost third_order(int ranks, double samples, double lags, double tau = 1e-6) {
  const MomentsPrices prices{[tau](int, double bytes) { return tau + 1e-10 * bytes; }, 5e-11};
  return moments_cost(prices, {.ranks = ranks,
                               .max_lag = lags - 1,
                               .samples = samples,
                               .segment_length = samples,
                               .entries = lags * (lags + 1) / 2});
}

TEST(MomentsCost, EachPartitionWinsOnItsOwnGround) {
  for (const int ranks : {2, 7, 128, 4096}) {
    EXPECT_FALSE(third_order(ranks, 1024, 1024).prefers_samples()) << ranks;
    EXPECT_TRUE(third_order(ranks, 1e7, 64).prefers_samples()) << ranks;
  }
}

TEST(MomentsCost, NoRankSumsAResultLargerThanTheRecord) {
  EXPECT_FALSE(third_order(64, 1e7, 1e4).samples_eligible);
  EXPECT_TRUE(third_order(64, 1e9, 1e4).samples_eligible);
}

TEST(MomentsCost, LongRecordsScaleUntilLatencyTellsOnThem) {
  const double serial = third_order(1, 1e7, 64).seconds();
  EXPECT_NEAR(serial / third_order(16, 1e7, 64).seconds(), 16, 0.2);
  EXPECT_LT(serial / third_order(16, 1e7, 64, 1e-2).seconds(), 4);
}

}  // namespace
}  // namespace xorcube
