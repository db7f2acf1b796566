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
  const auto& kernels = first_order_kernels<T>();
  const auto summaries = kernels.summarise(steps);
  PerStretch<T> starts{};
  double carry = x0;
  for (std::size_t i = 0; i < kernels.stretches; ++i) {
    starts[i] = static_cast<T>(carry);
    carry = summaries[i].gain.times(carry) + summaries[i].offset;
  }
  kernels.solve(steps, starts, x);
  return carry;
}

template <class T>
void check_accuracy(std::size_t n) {
  for (const auto& input : test::tame_recurrences<T>(n)) {
    const auto truth = input.template serial<long double>();
    const double allowed = 4 * test::largest_error(input.serial(), truth) +
                           4 * std::numeric_limits<T>::epsilon() * std::abs(double(truth.back()));
    const bool constant = input.a.front() == input.a.back();
    for (const auto a : {std::optional<T>{}, constant ? input.a[0] : std::optional<T>{}}) {
      const Steps<T> steps{input.a.data(), a, input.b.data(), n};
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
    const Steps<double> steps{input.a.data(), {}, input.b.data(), 70};
    std::vector<double> x(70);
    EXPECT_EQ(solve(steps, input.x0, x.data()), 0x1p-400);
    EXPECT_EQ(x, input.serial());
  });
}

TEST(RecurrenceKernels, SeeGrowthThatLaterStepsUndo) {
  test::on_each_target([] {
    std::vector<double> a(1000, 0.5);
    std::fill_n(a.begin() + 100, 40, -2);
    const auto summaries =
        first_order_kernels<double>().summarise({a.data(), {}, a.data(), a.size()});
    const Growth growth = summaries[0].growth;
    EXPECT_EQ(growth.anywhere, 0x1p40);
    EXPECT_EQ(growth.from_start, 1);
    EXPECT_EQ(growth.to_end, 1);
  });
}

template <class T>
void check_guesses() {
  const auto& kernels = first_order_kernels<T>();
  const auto b = test::uniform<T>(20'011, -1, 1, 1);
  auto a = test::uniform<T>(b.size(), 0.5, 1, 2);
  PerStretch<T> guesses{};
  ASSERT_TRUE(kernels.guess_ends({a.data(), {}, b.data(), b.size()}, guesses));
  PerStretch<T> starts{7};
  std::copy_n(guesses.begin(), kernels.stretches - 1, starts.begin() + 1);
  EXPECT_EQ(kernels.solve({a.data(), {}, b.data(), b.size()}, starts, nullptr), guesses);

  EXPECT_TRUE(kernels.guess_ends({nullptr, -0.5, b.data(), b.size()}, guesses));
  EXPECT_FALSE(kernels.guess_ends({nullptr, 1, b.data(), b.size()}, guesses));
  std::fill(a.end() - a.size() / 2, a.end(), 1);
  EXPECT_FALSE(kernels.guess_ends({a.data(), {}, b.data(), b.size()}, guesses));
}

TEST(RecurrenceKernels, GuessToTheBitWhereTheCoefficientsForget) {
  test::on_each_target([] {
    check_guesses<float>();
    check_guesses<double>();
  });
}

TEST(Gain, KeepsItsDigitsThroughAHighPower) {
  constexpr int count = 1'000'000'000;
  const double base = 1 - 0x1p-30;
  EXPECT_NEAR(Gain{base}.power(count).times(1), std::pow(base, count), 2e-16);
  const std::complex<double> eighth_turn{1, 1};
  EXPECT_EQ(
      (GainOf{eighth_turn}.power(count + 2) * GainOf<std::complex<double>>{0.5}.power(count / 2))
          .times(3),
      std::complex(0.0, 6.0));
}

}  // namespace
}  // namespace xorcube::kernels
