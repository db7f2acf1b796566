#include "kernels/recurrence.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "support/each_target.hpp"
#include "support/recurrence_cases.hpp"

namespace xorcube::kernels {
namespace {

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
      solve_regrouped(steps, input.x0, x.data());
      EXPECT_LE(test::largest_error(x, truth), allowed) << "a[0] = " << input.a[0];

      const StepSummary summary = summarise_steps(steps);
      EXPECT_NEAR(summary.gain.times(input.x0) + summary.offset, double(truth.back()), allowed)
          << "a[0] = " << input.a[0];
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
    solve_regrouped(steps, input.x0, x.data());
    EXPECT_EQ(x, input.serial());
    EXPECT_EQ(summarise_steps(steps).gain.times(input.x0), 0x1p-400);
  });
}

TEST(RecurrenceKernels, SeeGrowthThatLaterStepsUndo) {
  test::on_each_target([] {
    std::vector<double> a(1000, 0.5);
    std::fill_n(a.begin() + 500, 40, -2);
    const Growth growth = summarise_steps({a.data(), 0, a.data(), a.size()}).growth;
    EXPECT_GE(growth.anywhere, 0x1p40);
    EXPECT_EQ(growth.from_start, 1);
    EXPECT_EQ(growth.to_end, 1);
  });
}

}  // namespace
}  // namespace xorcube::kernels
