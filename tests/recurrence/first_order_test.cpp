#include <rapidcheck.h>

#include <array>
#include <limits>
#include <span>

#include <xorcube/recurrence.hpp>

#include "array/blocks.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"
#include "support/recurrence_cases.hpp"

namespace xorcube {
namespace {

using test::Cut;
using test::RecurrenceCase;

XORCUBE_CUBE_SUITE(ArrayRecurrence);

template <class T>
void check_accuracy(Cube& cube, const RecurrenceCase<T>& input, unsigned seed) {
  const auto truth = input.template serial<long double>();
  const Cut cut{cube, truth.size(), seed};
  auto a = cut(input.a);
  auto b = cut(input.b);
  std::vector<T> x(b.size());
  solve_recurrence(cube, a, b, input.x0, x);
  EXPECT_LE(test::largest_error(x, cut(truth)), 4 * test::largest_error(input.serial(), truth))
      << "a[0] = " << input.a[0];

  std::vector<T>& overwritten = seed % 2 == 0 ? a : b;
  solve_recurrence(cube, a, b, input.x0, overwritten);
  EXPECT_TRUE(overwritten == x);
}

/// In place, on every cut.
template <class T>
void expect_serial_result(Cube& cube, const RecurrenceCase<T>& input) {
  const auto same = [](T x, T y) {
    return x == y || (std::isnan(std::real(x)) && std::isnan(std::real(y)));
  };
  for (unsigned seed = 0; seed < test::cut_seeds; ++seed) {
    const Cut cut{cube, input.b.size(), seed};
    auto x = cut(input.b);
    solve_recurrence(cube, cut(input.a), x, input.x0, x);
    EXPECT_TRUE(std::ranges::equal(x, cut(input.serial()), same)) << "cut " << seed;
  }
}

template <class T>
RecurrenceCase<T> repeated(std::size_t n, T a, T b, T x0) {
  return {std::vector(n, a), std::vector(n, b), x0};
}

TEST_P(ArrayRecurrence, IsAboutAsAccurateAsTheSerialLoop) {
  unsigned seed = 0;
  for (const auto& input : test::tame_recurrences<double>(5001))
    check_accuracy(cube, input, seed++);
  for (const auto& input : test::tame_recurrences<float>(5001)) check_accuracy(cube, input, --seed);
}

TEST_P(ArrayRecurrence, StaysAccurateThroughRunsOfGrowthAndDecay) {
  EXPECT_TRUE(rc::check([&](unsigned seed) {
    constexpr std::array poles{0.0, 0.5, -0.9, 0.999, 1.0, -1.0, 1.01, -1.1, 2.0};
    std::mt19937 random{seed};
    RecurrenceCase<double> input{.x0 = 0.1};
    for (int run = 0; run < 5; ++run) {
      // Half of the runs would hold x at 0.1, which is where carries cancel.
      const double a = poles[random() % poles.size()];
      input.a.resize(input.a.size() + 1 + random() % 150, a);
      input.b.resize(input.a.size(), random() % 2 == 0 ? 0.1 - a * 0.1 : 0.3);
    }
    const auto truth = input.serial<long double>();
    const double scale = test::largest_error(std::vector<double>(truth.size()), truth);
    const Cut cut{cube, truth.size(), seed};
    auto x = cut(input.b);
    solve_recurrence(cube, cut(input.a), x, input.x0, x);
    EXPECT_LE(test::largest_error(x, cut(truth)),
              4 * test::largest_error(input.serial(), truth) + 2e-14 * scale);
  }));
}

TEST_P(ArrayRecurrence, StaysAccurateWithCoefficientsThatSwingAroundOne) {
  check_accuracy<double>(
      cube, {test::uniform<double>(5001, 0, 2, 1), test::uniform<double>(5001, -1, 1, 2), 1}, 0);
}

// The last steps of every stretch forget, so the ranks guess; a huge or odd term spoils a guess.
TEST_P(ArrayRecurrence, RemembersWhatOutlastsAShortMemory) {
  const std::size_t n = 3000 * cube.size();
  const Cut cut{cube, n, 0};
  for (const double odd : {1e300, HUGE_VAL, std::nan("")}) {
    RecurrenceCase<double> input{std::vector(n, 0.5), test::uniform<double>(n, 1, 2, 1), 1};
    input.b[n / 2 + 100] = odd;
    const auto expected = cut(input.serial());
    const auto close = [](double x, double truth) {
      return std::isnan(truth) ? std::isnan(x) : x == truth || std::abs(x / truth - 1) < 1e-15;
    };
    auto b = cut(input.b);
    std::vector<double> x(b.size());
    solve_recurrence(cube, cut(input.a), b, 1, x);
    EXPECT_TRUE(std::ranges::equal(x, expected, close));
    solve_recurrence(cube, 0.5, b, 1, cube.rank() % 2 == 0 ? b : x);
    EXPECT_TRUE(std::ranges::equal(cube.rank() % 2 == 0 ? b : x, expected, close));
  }
}

TEST_P(ArrayRecurrence, SurvivesAComplexCarryThatCancels) {
  using Complex = std::complex<double>;
  const Complex rest{0.1, 0.1};
  for (const Complex a : {Complex{2, 0}, Complex{0, 2}}) {
    auto input = repeated<Complex>(600, 0.5, 0.5 * rest, rest);
    std::fill_n(input.a.begin() + 400, 60, a);
    std::fill_n(input.b.begin() + 400, 60, rest - a * rest);
    expect_serial_result(cube, input);
  }
}

/// The steps that take x from `x0` through `solution`.
template <class T>
RecurrenceCase<T> leading_through(const std::vector<T>& solution, std::vector<T> a, T x0) {
  RecurrenceCase<T> input{std::move(a), solution, x0};
  for (std::size_t i = 0; i < solution.size(); ++i) {
    input.b[i] -= input.a[i] * (i == 0 ? x0 : solution[i - 1]);
  }
  return input;
}

TEST_P(ArrayRecurrence, StaysAtRestAsTheSerialLoopDoes) {
  constexpr std::size_t n = 20'011;
  // The moving average of a steady signal, from the start or after a step that rounds.
  expect_serial_result(cube, repeated(n, 0.999F, 1 - 0.999F, 1.0F));
  auto average = repeated(n, 0.99, (1 - 0.99) * 0.3, 0.1);
  average.a[1] = 0;
  average.b[1] = 0.3;
  expect_serial_result(cube, average);

  using Complex = std::complex<double>;
  std::vector<Complex> turns;
  for (const double radius : test::uniform<double>(n, 0.999, 1.001, 1)) {
    turns.push_back(std::polar(radius, 0.057));
  }
  expect_serial_result(cube, leading_through<Complex>(std::vector<Complex>(n, 1), turns, 1));
}

TEST_P(ArrayRecurrence, RecoversWholeNumbersAsTheSerialLoopDoes) {
  auto whole = test::uniform<double>(20'011, 900, 1000, 1);
  for (double& x : whole) x = std::round(x);
  const auto input = leading_through(whole, std::vector(whole.size(), 1 - 0x1p-10), 950.0);
  const Cut cut{cube, whole.size(), 0};
  auto x = cut(input.b);
  solve_recurrence(cube, input.a[0], x, input.x0, x);
  EXPECT_EQ(x, cut(whole));
}

TEST_P(ArrayRecurrence, TakesAConstantAndFewerStepsThanRanks) {
  auto x = test::listed<double>(cube, {{}, {1}, {}, {2, 3}});
  solve_recurrence(cube, 0.5, x, 4, x);
  EXPECT_EQ(x, test::listed<double>(cube, {{}, {3}, {}, {3.5, 4.75}}));
}

TEST_P(ArrayRecurrence, SurvivesAProductThatOverflows) {
  auto input = repeated(4096, 2.0, 0.0, 0.0);
  input.b.back() = 1;
  expect_serial_result(cube, input);
  expect_serial_result(cube, repeated(240, 2.0F, 0.0F, 0x1p-120F));
}

TEST_P(ArrayRecurrence, SurvivesAProductThatUnderflows) {
  expect_serial_result(cube, repeated(2000, 0.5, 0.0, 0x1p1000));
  expect_serial_result(cube, repeated(40, 0x1p-6F, 0.0F, 0x1p120F));
}

TEST_P(ArrayRecurrence, SurvivesACarryThatCancels) {
  expect_serial_result(cube, repeated(4096, 2.0, -1.0, 1.0));
  expect_serial_result(cube, repeated(100, 2.0F, -1.0F, 1.0F));
  expect_serial_result(cube, repeated(26, 2.0, -0.1, 0.1));  // little growth in any one block

  auto stable_at_first = repeated(600, 0.5, 0.05, 0.1);
  std::fill_n(stable_at_first.a.begin() + 400, 60, 2.0);
  std::fill_n(stable_at_first.b.begin() + 400, 60, -0.1);
  expect_serial_result(cube, stable_at_first);
}

TEST_P(ArrayRecurrence, MeetsNaNAndInfinityAsTheSerialLoopDoes) {
  using Limits = std::numeric_limits<double>;
  for (const double odd : {Limits::quiet_NaN(), Limits::infinity(), Limits::max()}) {
    auto input = repeated(3000, 0.3, 1.0, 0.0);
    input.b[1000] = input.b[1001] = odd;
    expect_serial_result(cube, input);
    std::swap(input.a, input.b);
    expect_serial_result(cube, input);
  }
  expect_serial_result(cube, repeated(3000, 0.3, 1.0, Limits::infinity()));
}

TEST_P(ArrayRecurrence, ThrowsOnAllRanksIfOneCannotStart) {
  std::vector b(3, 1.0);
  const std::vector a(cube.rank() == cube.size() / 2 ? 0 : 3, 0.5);
  EXPECT_TRUE(
      test::fails_with("range a has 0 elements", [&] { solve_recurrence(cube, a, b, 0, b); }));
  EXPECT_TRUE(test::fails_with("partly overlaps the range b", [&] {
    solve_recurrence(cube, 0.5, std::span{b}.first(2), 0, std::span{b}.subspan(a.empty(), 2));
  }));
  EXPECT_EQ(b, std::vector(3, 1.0));
}

}  // namespace
}  // namespace xorcube
