// What needs no ranks, and so is checked only when there is one.
#include <gtest/gtest.h>

#include <numeric>

#include "kernels/hankel.hpp"
#include "kernels/spectra.hpp"
#include "signal/moments/deal.hpp"
#include "signal/moments/domain.hpp"
#include "signal/moments/reference.hpp"
#include "support/each_target.hpp"

namespace xorcube::test {
namespace {

using namespace signal;
using namespace signal::higher_order;

class MomentParts : public testing::Test {
  void SetUp() override {
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > 1) GTEST_SKIP();
  }
};

/// Small whole numbers, whose sums are exact in any order.
std::vector<double> digits(std::size_t count, unsigned seed) {
  std::vector<double> x = skewed_noise(count, seed);
  for (double& value : x) value = std::round(4 * value);
  return x;
}

TEST_F(MomentParts, HankelKernelFillsRaggedRowsAndNothingElse) {
  const std::vector<double> x = digits(1300, 1), common = digits(1300, 2);
  constexpr double untouched = 0.5;
  on_each_target([&] {
    std::mt19937 random{3};
    for (int trial = 0; trial < 200; ++trial) {
      const std::size_t terms = trial % 10 == 0 ? 510 + trial * 3 : random() % 20;
      const std::size_t width = 1 + random() % 80;
      std::vector<kernels::HankelRow> rows(trial % 3 == 0 ? 1 + random() % 3 : 4);
      std::vector<double> sums(rows.size() * 100, untouched), expected = sums;
      for (std::size_t r = 0; r < rows.size(); ++r) {
        const std::size_t begin = trial % 2 == 0 ? 0 : random() % width;
        rows[r] = {&x[r], begin, width + random() % 5, &sums[r * 100 + 1], 3.0 + double(r)};
        for (std::size_t c = begin; c < rows[r].end; ++c) {
          double sum = 0;
          for (std::size_t n = 0; n < terms; ++n) sum += common[n] * x[r + n] * x[n + c];
          expected[r * 100 + 1 + c - begin] = sum / rows[r].divisor;
        }
      }
      kernels::multiply_hankel({common.data(), x.data(), terms, rows});
      ASSERT_EQ(sums, expected) << "trial " << trial;
    }
  });
}

TEST_F(MomentParts, LoopsAroundTheTransforms) {
  using Complex = std::complex<double>;
  const std::vector<double> a = digits(5003, 4), b = digits(5003, 5), c = digits(5003, 6);
  on_each_target([&] {
    const kernels::Deviations found = kernels::sum_deviations(a, 20);
    EXPECT_EQ(found.sum, std::reduce(a.begin(), a.end()) - 20 * 5003);
    EXPECT_EQ(found.largest, 20 - std::ranges::min(a));

    std::vector<Complex> left(37), right(37), sums(37, 99);
    kernels::weigh_pair(a.data(), b.data(), c.data(), left);
    kernels::weigh_pair(b.data(), c.data(), a.data(), right);
    for (const bool first : {true, false}) {
      kernels::add_conjugate_products(left.data(), right.data(), first, sums);
    }
    for (std::size_t n = 0; n < sums.size(); ++n) {
      EXPECT_EQ(sums[n], 2 * a[n] * b[n] * Complex(b[n], c[n]) * Complex(c[n], -a[n]));
    }

    std::vector<double> real(16), imaginary(16), power(16);
    kernels::add_triple_products({a.data(), b.data(), c.data(), 50, 2}, 3, 5, 9, 16,
                                 {real.data(), imaginary.data(), power.data()});
    const auto bin = [&](std::size_t k) { return Complex{a[k], b[k]}; };
    for (std::size_t k = 0; k < 16; ++k) {
      EXPECT_EQ(Complex(real[k], imaginary[k]), bin(3) * bin(5 + k) * std::conj(bin(9 + k)) +
                                                    bin(53) * bin(55 + k) * std::conj(bin(59 + k)));
      EXPECT_EQ(power[k], c[3] * c[5 + k] + c[53] * c[55 + k]);
    }
  });
}

TEST_F(MomentParts, EveryEntryHasOneOwner) {
  for (const int order : {2, 3, 4}) {
    for (const int ranks : {1, 2, 6, 13, 36, 64, 250}) {
      const Deal deal{{"test", order == 4 ? 23U : 70U, {order}}, order, ranks, Partition::lags};
      std::uint64_t dealt = 0;
      for (int rank = 0; rank < ranks; ++rank) {
        for (const auto [first, count] : deal.runs(rank)) {
          for (auto i = first; i < first + count; ++i) ASSERT_EQ(deal.owner(i), rank);
          dealt += count;
        }
      }
      EXPECT_EQ(dealt, deal.entries());
    }
  }
}

TEST_F(MomentParts, WorkAndMemoryAreEvenUpTo256Ranks) {
  for (const auto& [order, samples] : {std::pair{3, 1024U}, {4, 256U}}) {
    const MomentOptions options{.order = order, .partition = Partition::lags};
    double total = 0;
    for (double lag = 0; lag < samples; ++lag) {
      total += (samples - lag) * (2 + lag + (order == 4 ? (lag + 1) * (lag + 2) / 2 : 0));
    }
    for (int ranks = 3; ranks <= 256; ++ranks) {
      const std::vector<double> work = count_multiply_adds(samples, options, ranks);
      ASSERT_EQ(std::reduce(work.begin(), work.end()), total);
      const auto [least, most] = std::ranges::minmax(work);
      EXPECT_GT(least * ranks / total, 0.95) << ranks;
      EXPECT_LT(most * ranks / total, 1.05) << ranks;
      const Deal deal{{"test", samples, options}, order, ranks, Partition::lags};
      EXPECT_LT(std::ranges::max(deal.counts()) * ranks, 1.05 * double(deal.entries())) << ranks;
    }
  }
}

TEST_F(MomentParts, ManyRanksFormThePapersSquareTorus) {
  EXPECT_EQ(torus_for({"test", 1024, {}}, 256), Embedding::torus({16, 16}));
}

}  // namespace
}  // namespace xorcube::test
