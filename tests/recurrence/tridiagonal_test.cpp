#include <rapidcheck.h>

#include <limits>

#include <xorcube/tridiagonal.hpp>

#include "array/blocks.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"
#include "support/recurrence_cases.hpp"

namespace xorcube {
namespace {

using test::Cut;
using test::uniform;

XORCUBE_CUBE_SUITE(Tridiagonal);

template <class T = double>
struct System {
  std::vector<T> lower, diagonal, upper, rhs;

  /// The Thomas algorithm.
  template <class Precision>
  std::vector<Precision> serial() const {
    std::vector<Precision> pivots(diagonal.begin(), diagonal.end()), x(rhs.begin(), rhs.end());
    for (std::size_t i = 1; i < x.size(); ++i) {
      const Precision factor = lower[i] / pivots[i - 1];
      pivots[i] -= factor * upper[i - 1];
      x[i] -= factor * x[i - 1];
    }
    x.back() /= pivots.back();
    for (std::size_t i = x.size() - 1; i-- > 0;) x[i] = (x[i] - upper[i] * x[i + 1]) / pivots[i];
    return x;
  }
};

template <class T = double>
System<T> dominant(std::size_t n, unsigned seed) {
  return {uniform<T>(n, -1, 1, seed), uniform<T>(n, 2, 3, seed + 1), uniform<T>(n, -1, 1, seed + 2),
          uniform<T>(n, -1, 1, seed + 3)};
}

/// Diffusion through n + 1 random conductances, of which the outer two are `ends`.
System<> diffusion(std::size_t n, double ends) {
  auto conductances = uniform<double>(n + 1, 0.5, 2, 1);
  conductances.front() = conductances.back() = ends;
  System<> system{.rhs = uniform<double>(n, 0, 1, 2)};
  for (std::size_t i = 0; i < n; ++i) {
    system.lower.push_back(-conductances[i]);
    system.diagonal.push_back(conductances[i] + conductances[i + 1]);
    system.upper.push_back(-conductances[i + 1]);
  }
  return system;
}

template <class T>
void check_accuracy(Cube& cube, const System<T>& system, unsigned seed) {
  const auto truth = system.template serial<long double>();
  const Cut cut{cube, truth.size(), seed};
  std::array rows{cut(system.lower), cut(system.diagonal), cut(system.upper), cut(system.rhs)};
  std::vector<T> x(rows[0].size());
  solve_tridiagonal(cube, rows[0], rows[1], rows[2], rows[3], x);
  const double scale = test::largest_error(std::vector<T>(truth.size()), truth);
  EXPECT_LE(test::largest_error(x, cut(truth)),
            8 * test::largest_error(system.template serial<T>(), truth) +
                4 * std::numeric_limits<T>::epsilon() * scale);

  solve_tridiagonal(cube, rows[0], rows[1], rows[2], rows[3], rows[seed % 4]);
  EXPECT_TRUE(rows[seed % 4] == x);
}

void expect_refusal(Cube& cube, const System<>& system, std::string_view cause) {
  for (const unsigned seed : {0, 3}) {
    const Cut cut{cube, system.rhs.size(), seed};
    auto x = cut(system.rhs);
    EXPECT_TRUE(test::fails_with(cause, [&] {
      solve_tridiagonal(cube, cut(system.lower), cut(system.diagonal), cut(system.upper), x, x);
    }));
    EXPECT_TRUE(x == cut(system.rhs));
  }
}

TEST_P(Tridiagonal, IgnoresTheCornersAtAnySize) {
  EXPECT_TRUE(rc::check([&](unsigned seed) {
    auto system = dominant(1 + seed / 2 % (seed % 2 == 0 ? 9 : 3000), seed);
    system.lower.front() = system.upper.back() = std::numeric_limits<double>::quiet_NaN();
    check_accuracy(cube, system, seed / 2);
  }));
  std::vector<double> none;
  solve_tridiagonal(cube, none, none, none, none, none);
}

TEST_P(Tridiagonal, IsAccurateInFloatAndWhenIllConditioned) {
  check_accuracy(cube, dominant<float>(20'011, 1), 0);
  check_accuracy(cube, diffusion(20'011, 1), 3);
}

TEST_P(Tridiagonal, TakesBadlyScaledRowsAndColumns) {
  auto system = dominant(5000, 1);
  const auto exponents = uniform<int>(system.rhs.size() + 2, -30, 30, 5);
  for (std::size_t i = 0; i < system.rhs.size(); ++i) {
    system.lower[i] = std::ldexp(system.lower[i], exponents[i + 1] + exponents[i]);
    system.diagonal[i] = std::ldexp(system.diagonal[i], 2 * exponents[i + 1]);
    system.upper[i] = std::ldexp(system.upper[i], exponents[i + 1] + exponents[i + 2]);
    system.rhs[i] = std::ldexp(system.rhs[i], exponents[i + 1]);
  }
  check_accuracy(cube, system, 0);
}

TEST_P(Tridiagonal, RefusesWhatItCannotSolveStably) {
  expect_refusal(cube, diffusion(5000, 0), "singular");
  expect_refusal(cube, {{0, 1}, {0, 0}, {1, 0}, {1, 2}}, "needs pivoting");
  expect_refusal(cube, {{0, 1}, {1e-18, 1}, {1, 0}, {1, 2}}, "backward error");
  expect_refusal(cube, {{0}, {1e-300}, {0}, {1e300}}, "overflows");
}

TEST_P(Tridiagonal, RefusesGrowthOnlyWhereItCancels) {
  // x[i] = 3·x[i−1] + rhs[i], which stays at 0.1 but for rounding.
  System<> system{std::vector(400, -3.0), std::vector(400, 1.0), std::vector(400, 0.0),
                  std::vector(400, -0.2)};
  system.rhs[0] = 0.1;
  expect_refusal(cube, system, "rounding would swamp");
  system.rhs[0] = 1;
  check_accuracy(cube, system, 0);
}

TEST_P(Tridiagonal, NamesBadInput) {
  auto system = dominant(5000, 1);
  system.rhs[4321] = std::numeric_limits<double>::infinity();
  expect_refusal(cube, system, "row 4321 holds NaN or infinity");
  system.upper[77] = std::numeric_limits<double>::quiet_NaN();
  expect_refusal(cube, system, "row 77 holds");

  std::vector x(3, 1.0);
  const std::vector upper(cube.rank() == cube.size() / 2 ? 2 : 3, 0.0);
  EXPECT_TRUE(test::fails_with("upper diagonal has 2 elements",
                               [&] { solve_tridiagonal(cube, x, x, upper, x, x); }));
}

}  // namespace
}  // namespace xorcube
