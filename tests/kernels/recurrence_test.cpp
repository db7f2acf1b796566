#include "kernels/recurrence.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "support/each_target.hpp"
#include "support/recurrence_cases.hpp"

namespace xorcube::kernels {
namespace {

/// Chains the summaries and solves; returns the last value as the summaries give it.
template <class T>
double solve(Steps<T> steps, T x0, T* x) {
  PerStretch<StretchSummary> summaries;
  PerStretch<T> starts{};
  double carry = x0;
  for (std::size_t i = 0, count = summarise_stretches(steps, summaries); i < count; ++i) {
    starts[i] = static_cast<T>(carry);
    carry = summaries[i].gain.times(carry) + summaries[i].offset;
  }
  solve_stretches(steps, starts, x);
  return carry;
}

template <class T>
void check_accuracy(std::size_t n) {
  for (const auto& input : test::tame_recurrences<T>(n)) {
    const auto truth = input.template serial<long double>();
    const double allowed = 4 * test::largest_error(input.serial(), truth) +
                           4 * std::numeric_limits<T>::epsilon() * std::abs(double(truth.back()));
    const bool constant = input.a.front() == input.a.back();
    for (const T* a : {input.a.data(), constant ? nullptr : input.a.data()}) {
      const Steps<T> steps{a, input.a[0], input.b.data(), n};
      std::vector<T> x(n);
      SCOPED_TRACE(input.a[0]);
      EXPECT_NEAR(solve(steps, input.x0, x.data()), double(truth.back()), allowed);
      EXPECT_LE(test::largest_error(x, truth), allowed);
    }
  }
}

TEST(RecurrenceKernels, AreAboutAsAccurateAsTheSerialLoop) {
  test::on_each_target([] {
    for (const std::size_t n : {101, 100'003}) {
      check_accuracy<float>(n);
      check_accuracy<double>(n);
    }
  });
}

TEST(RecurrenceKernels, KeepATermWhoseGainUnderflows) {
  test::on_each_target([] {
    test::RecurrenceCase<double> input{std::vector(70, 1.0), std::vector(70, 0.0), 0x1p1000};
    input.a[32] = input.a[33] = 0x1p-700;
    const Steps<double> steps{input.a.data(), 0, input.b.data(), 70};
    std::vector<double> x(70);
    EXPECT_EQ(solve(steps, input.x0, x.data()), 0x1p-400);
    EXPECT_EQ(x, input.serial());
  });
}

TEST(RecurrenceKernels, SeeGrowthThatLaterStepsUndo) {
  test::on_each_target([] {
    std::vector<double> a(1000, 0.5);
    std::fill_n(a.begin() + 100, 40, -2);
    PerStretch<StretchSummary> summaries;
    summarise_stretches({a.data(), 0, a.data(), a.size()}, summaries);
    const Growth growth = summaries[0].growth;
    EXPECT_EQ(growth.anywhere, 0x1p40);
    EXPECT_EQ(growth.from_start, 1);
    EXPECT_EQ(growth.to_end, 1);
  });
}

}  // namespace
}  // namespace xorcube::kernels
