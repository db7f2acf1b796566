#include <rapidcheck.h>

#include <array>
#include <complex>
#include <cstdint>
#include <limits>

#include <xorcube/recurrence.hpp>
#include <xorcube/semiring.hpp>

#include "array/blocks.hpp"
#include "support/cube_test.hpp"
#include "support/each_target.hpp"
#include "support/error_message.hpp"
#include "support/recurrence_cases.hpp"

namespace xorcube {
namespace {

using test::Cut;
using Complex = std::complex<double>;
using Exact = std::complex<long double>;

XORCUBE_CUBE_SUITE(HigherOrder);

template <class T>
struct Arithmetic {
  T add(T x, T y) const { return x + y; }
  T multiply(T x, T y) const { return x * y; }
};

template <class T>
struct Case {
  std::vector<T> a;  // one row for all steps, or one for each
  std::vector<T> b;
  std::vector<T> initial;

  bool varies() const { return a.size() > initial.size(); }

  /// The same with a row for each step.
  Case spelt_out() const {
    Case result{{}, b, initial};
    for (std::size_t i = 0; i < b.size(); ++i) result.a.insert(result.a.end(), a.begin(), a.end());
    return result;
  }

  template <class Precision = T, class Ring = Arithmetic<Precision>>
  std::vector<Precision> serial(Ring ring = {}) const {
    const std::size_t order = initial.size();
    std::vector<Precision> x(initial.rbegin(), initial.rend());
    for (std::size_t i = 0; i < b.size(); ++i) {
      const T* row = &a[varies() ? i * order : 0];
      Precision sum = ring.multiply(row[0], x.back());
      for (std::size_t lag = 1; lag < order; ++lag) {
        sum = ring.add(sum, ring.multiply(row[lag], x[x.size() - 1 - lag]));
      }
      x.push_back(ring.add(sum, b[i]));
    }
    return {x.begin() + order, x.end()};
  }

  /// This rank's block of the solution, found in place.
  std::vector<T> solve(Cube& cube, const Cut& cut, auto... ring) const {
    const auto rows = varies() ? cut(a, initial.size()) : a;
    auto x = cut(b);
    solve_recurrence(cube, varies() ? per_step(rows) : constant(rows), x, initial, x, ring...);
    return x;
  }
};

template <class T>
void check_accuracy(Cube& cube, const Case<T>& input, unsigned seed) {
  const auto truth = input.template serial<Exact>();
  const Cut cut{cube, truth.size(), seed};
  EXPECT_LE(test::largest_error(input.solve(cube, cut), cut(truth)),
            6 * test::largest_error(input.serial(), truth))
      << "order " << input.initial.size() << ", a[0] = " << input.a[0] << ", cut " << seed;
}

/// With constant coefficients and with the same spelt out, on every cut.
void expect_serial_result(Cube& cube, const Case<double>& given) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  const auto expected = given.serial();
  for (const auto& input : {given, given.varies() ? given : given.spelt_out()}) {
    for (unsigned seed = 0; seed < 4; ++seed) {
      const Cut cut{cube, input.b.size(), seed};
      EXPECT_TRUE(std::ranges::equal(input.solve(cube, cut), cut(expected), same))
          << "cut " << seed << (input.varies() ? ", varying" : "");
    }
  }
}

std::vector<double> resonator(double radius, double angle) {
  return {2 * radius * std::cos(angle), -radius * radius};
}

std::vector<Complex> random_complex(std::size_t count, double bound, unsigned seed) {
  const auto parts = test::uniform<double>(2 * count, -bound, bound, seed);
  std::vector<Complex> numbers(count);
  for (std::size_t i = 0; i < count; ++i) numbers[i] = {parts[2 * i], parts[2 * i + 1]};
  return numbers;
}

constexpr std::size_t length = 9001;

TEST_P(HigherOrder, IsAccurateWithPolesNearTheUnitCircle) {
  const auto noise = test::uniform<double>(length, -1, 1, 1);
  unsigned seed = 0;
  for (const auto& a : {resonator(0.5, 1), resonator(1 - 1e-9, 0.3), resonator(1 - 1e-5, 1e-3),
                        resonator(1, 0), resonator(1.001, 2)}) {
    const Case<double> input{a, noise, {50, 49}};
    check_accuracy(cube, input, 0);
    check_accuracy(cube, input, ++seed);
    check_accuracy(cube, input.spelt_out(), seed);
  }
}

TEST_P(HigherOrder, StaysAtRestAsTheSerialLoopDoes) {
  constexpr double pole = 1 - 0x1p-7;
  const std::vector steady(length, 3 * (1 - pole) * (1 - pole));
  expect_serial_result(cube, {resonator(pole, 0), steady, {3, 3}});
}

TEST_P(HigherOrder, IsAccurateWhereRoundingInAProductLeansOneWay) {
  const Case<double> input{
      {1.3 - 1e-13, -0.3}, test::uniform<double>(200'003, -1, 1, 1), {1e3, 1e3}};
  check_accuracy(cube, input.spelt_out(), 0);
  const Case<Complex> turning{{{1e-15, 1 - 1e-15}}, random_complex(200'003, 1, 1), {{1e3, 700}}};
  check_accuracy(cube, turning, 0);
  for (const unsigned seed : {0, 1}) check_accuracy(cube, turning.spelt_out(), seed);
}

TEST_P(HigherOrder, IsAccurateAtAnyOrder) {
  EXPECT_TRUE(rc::check([&](unsigned seed) {
    const std::size_t order = seed % 16 == 0 ? 40 : 2 + seed % 5;
    const std::size_t steps = 200 + seed / 16 % 1500;
    const double bound = 1.5 / static_cast<double>(order);
    check_accuracy<double>(
        cube,
        {test::uniform<double>(seed / 7 % 2 == 0 ? order : order * steps, -bound, bound / 2, seed),
         test::uniform<double>(steps, -1, 1, seed + 1), test::uniform<double>(order, -1, 1, 2)},
        seed);
  }));
}

TEST_P(HigherOrder, IsAccurateInEveryTypeOnEveryTarget) {
  const auto noise = random_complex(3001, 1, 1);
  const Case<Complex> rotation{{std::polar(1 - 1e-9, 0.01)}, noise, {{3, -40}}};
  const Case<Complex> varying{random_complex(noise.size(), 1.3, 2), noise, {{1, 2}}};
  const Case<Complex> third{random_complex(3 * noise.size(), 0.4, 3), noise, {1, {0, 2}, 3}};
  const auto narrow = [](const std::vector<Complex>& numbers) {
    return std::vector<std::complex<float>>(numbers.begin(), numbers.end());
  };
  const Case<Complex> fading{{{0.1, 0.2}}, random_complex(length, 1, 4), {1}};
  test::on_each_target([&] {
    for (const auto& input : {fading, rotation, rotation.spelt_out(), varying, third}) {
      check_accuracy(cube, input, 0);
      check_accuracy<std::complex<float>>(
          cube, {narrow(input.a), narrow(input.b), narrow(input.initial)}, 3);
    }
    check_accuracy<float>(cube, {{1.8F, -0.9F}, test::uniform<float>(length, -1, 1, 1), {1, 2}}, 0);
  });
}

TEST_P(HigherOrder, TakesZeroCoefficientsAndFewerStepsThanRanks) {
  expect_serial_result(cube, {{0, 0, 1}, {1, 2, 3, 4}, {10, 20, 30}});
  expect_serial_result(cube, {{0, 0}, test::uniform<double>(2000, -1, 1, 1), {1, 2}});
}

TEST_P(HigherOrder, SurvivesProductsOutOfRange) {
  Case<double> late_impulse{{1, 1}, std::vector(4096, 0.0), {0, 0}};
  late_impulse.b.back() = 1;
  expect_serial_result(cube, late_impulse);
  expect_serial_result(cube, {{0, 0.25}, std::vector(1700, 0.0), {0x1p800, 0x1p801}});
  expect_serial_result(cube, {{0, 4}, std::vector(1700, 0.0), {0x1p-900, 0x1p-901}});
  expect_serial_result(cube, {{0, 0x1p-80}, std::vector(40, 0.0), {0x1p800, 0x1p801}});
}

TEST_P(HigherOrder, SurvivesACarryThatCancels) {
  expect_serial_result(cube, {{1, 1}, std::vector(1000, -1.0), {1, 1}});
  expect_serial_result(cube, {{0, 1 + 0x1p-7}, std::vector(length, -0x1p-7), {1, 1}});

  auto stable_at_first = Case<double>{{0.5, 0}, std::vector(2000, 0.05), {0.1, 0.1}}.spelt_out();
  for (std::size_t i = 1400; i < 1460; ++i) {
    stable_at_first.a[2 * i] = 2;
    stable_at_first.b[i] = -0.1;
  }
  expect_serial_result(cube, stable_at_first);
}

TEST_P(HigherOrder, MeetsNaNAndInfinityAsTheSerialLoopDoes) {
  using Limits = std::numeric_limits<double>;
  for (const double odd : {Limits::quiet_NaN(), Limits::infinity()}) {
    Case<double> input{{0.25, 0.25}, std::vector(length, 1.0), {2, 2}};
    auto in_a = input.spelt_out();
    input.b[3000] = in_a.a[6001] = odd;
    expect_serial_result(cube, input);
    expect_serial_result(cube, in_a);
  }
}

TEST_P(HigherOrder, ThrowsOnAllRanksIfOneCannotStart) {
  std::vector b(3, 1.0);
  const bool odd_one = cube.rank() == cube.size() / 2;
  const std::vector pair{0.5, 0.5};
  const std::vector rows(odd_one ? 5 : 6, 0.5);
  EXPECT_TRUE(test::fails_with("5 coefficients, but 2 initial values and 3 steps call for 6",
                               [&] { solve_recurrence(cube, per_step(rows), b, pair, b); }));
  EXPECT_TRUE(test::fails_with("at least one initial value",
                               [&] { solve_recurrence(cube, constant(pair), b, {}, b); }));
  if (cube.size() > 1) {
    EXPECT_TRUE(test::fails_with("the ranks differ in order",
                                 [&] { solve_recurrence(cube, constant(rows), b, rows, b); }));
  }
  EXPECT_EQ(b, std::vector(3, 1.0));
}

/// 2 × 2 matrices of wrapping integers, whose product does not commute.
struct Matrices {
  using Element = std::array<std::uint32_t, 4>;

  Element zero() const { return {}; }
  Element one() const { return {1, 0, 0, 1}; }
  Element add(Element x, Element y) const {
    return {x[0] + y[0], x[1] + y[1], x[2] + y[2], x[3] + y[3]};
  }
  Element multiply(Element x, Element y) const {
    return {x[0] * y[0] + x[1] * y[2], x[0] * y[1] + x[1] * y[3], x[2] * y[0] + x[3] * y[2],
            x[2] * y[1] + x[3] * y[3]};
  }
};

TEST_P(HigherOrder, IsExactInASemiringThatDoesNotCommute) {
  EXPECT_TRUE(rc::check([&](unsigned seed) {
    std::minstd_rand random{seed};
    const auto draw = [&](std::size_t count) {
      std::vector<Matrices::Element> elements(count);
      for (auto& element : elements) std::ranges::generate(element, std::ref(random));
      return elements;
    };
    const std::size_t order = seed % 16 == 0 ? 20 : 1 + seed % 3;
    const std::size_t steps = 2 + random() % 200;
    const Case<Matrices::Element> input{draw(random() % 2 == 0 ? order : order * steps),
                                        draw(steps), draw(order)};
    const Cut cut{cube, steps, seed};
    EXPECT_EQ(input.solve(cube, cut, Matrices{}), cut(input.serial(Matrices{})));
  }));
}

}  // namespace
}  // namespace xorcube
