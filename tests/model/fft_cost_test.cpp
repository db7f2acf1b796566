#include "model/fft_cost.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "model/paper_cube.hpp"
#include "topology/bits.hpp"

namespace xorcube {
namespace {

/// With the built-in profile.
FftChoice chosen(int ranks, FftLoad load, std::string_view name = {}) {
  const Machine machine{.ranks_per_node = 1};
  return choose_fft(PaperCube{machine, ranks}, load, name);
}

TEST(FftChoice, FollowsTheLength) {
  EXPECT_EQ(chosen(8, {64}).method, FftMethod::gather);
  EXPECT_EQ(chosen(64, {1 << 14, 16, true}).method, FftMethod::butterflies);
  EXPECT_EQ(chosen(64, {1 << 28}).method, FftMethod::transpose);
}

TEST(FftChoice, OnlyLargePrimeFactorsLeadToAConvolution) {
  EXPECT_EQ(chosen(7, {14'348'907}).length, 14'348'907);
  EXPECT_GE(chosen(2, {1'000'003}).length, 2 * 1'000'003 - 1);
  EXPECT_LE(chosen(2, {1'000'003}).length, 2.5 * 1'000'003);
  EXPECT_GT(chosen(1, {1'000'003}).length, 1'000'003);
  EXPECT_EQ(chosen(1, {17}).length, 17);
  EXPECT_EQ(chosen(1, {83'521}).length, 17 * 17 * 17 * 17);
}

TEST(FftChoice, NoRankHoldsMuchMoreThanItsShare) {
  for (const std::size_t ranks : {2, 3, 13, 1000, 4096}) {
    for (const std::uint64_t length : {1ULL << 36, 1'000'000'007ULL, 3 * 1'000'003ULL, 30'030ULL}) {
      const auto [method, padded, shape, seconds] = chosen(static_cast<int>(ranks), {length});
      ASSERT_NE(method, FftMethod::gather);
      if (method == FftMethod::butterflies) continue;
      const double held =
          static_cast<double>(std::max(ceil_div(shape.rows, ranks) * shape.columns,
                                       ceil_div(shape.columns, ranks) * shape.rows));
      EXPECT_EQ(shape.rows * shape.columns, padded);
      EXPECT_LE(held, 1.5 * static_cast<double>(ceil_div(padded, ranks)) + 4 * std::sqrt(padded))
          << length << " on " << ranks;
    }
  }
}

TEST(FftChoice, ScrambledOrderSavesTime) {
  for (const char* name : {"butterflies", "transpose"}) {
    EXPECT_LT(chosen(16, {1 << 20, 16, true}, name).seconds, chosen(16, {1 << 20}, name).seconds);
  }
}

TEST(FftFormula, RisesWithTheLengthAndFallsWithTheRanks) {
  const Machine machine{.ranks_per_node = 1};
  const PaperCube few{machine, 4}, many{machine, 64};
  for (double bytes = 1e6; bytes < 1e13; bytes *= 7) {
    EXPECT_GT(fft_seconds(few, 1.5 * bytes), fft_seconds(few, bytes));
    EXPECT_LT(fft_seconds(many, bytes / 16), fft_seconds(few, bytes));
  }
}

}  // namespace
}  // namespace xorcube
