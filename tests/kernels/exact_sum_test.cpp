#include "kernels/exact_sum.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "support/each_target.hpp"

namespace xorcube::kernels {
namespace {

template <class T>
T sum_of(const std::vector<T>& values) {
  LongAccumulator sum;
  add_exactly(sum, values);
  return sum.rounded<T>();
}

/// Hides the terms among pairs that cancel, with exponents from `lowest` to `highest`.
template <class T>
std::vector<T> buried(std::vector<T> terms, int lowest, int highest) {
  std::mt19937_64 random{terms.size()};
  for (int pair = 0; pair < 700; ++pair) {
    const T value = std::ldexp(std::uniform_real_distribution<T>{0.5, 1}(random),
                               std::uniform_int_distribution{lowest, highest}(random));
    terms.insert(terms.end(), {value, -value});
  }
  std::ranges::shuffle(terms, random);
  return terms;
}

template <class T>
void check(const std::vector<T>& terms, T expected) {
  using Limits = std::numeric_limits<T>;
  constexpr int lowest = Limits::min_exponent - Limits::digits;
  for (const auto& values :
       {terms, buried(terms, -3, 3), buried(terms, lowest, lowest + 70),
        buried(terms, lowest, Limits::max_exponent - 3), buried(terms, 0, Limits::max_exponent)}) {
    const T sum = sum_of(values);
    EXPECT_TRUE(sum == expected || (std::isnan(sum) && std::isnan(expected)))
        << std::hexfloat << sum << " for " << expected;
  }
}

template <class T>
void check_rounding() {
  using Limits = std::numeric_limits<T>;
  constexpr T ulp = Limits::epsilon();
  constexpr T tiny = Limits::denorm_min();
  constexpr T huge = Limits::max();
  constexpr T infinity = Limits::infinity();
  const T half_huge_ulp = std::ldexp(ulp, Limits::max_exponent - 2);

  check<T>({}, 0);
  check<T>({1, ulp / 2}, 1);
  check<T>({1, ulp / 2, tiny}, 1 + ulp);
  check<T>({1 + ulp, ulp / 2}, 1 + 2 * ulp);
  check<T>({-1 - ulp, -ulp / 2, tiny}, -1 - ulp);
  check<T>({tiny, tiny, tiny}, 3 * tiny);
  check<T>({Limits::min(), -tiny}, Limits::min() - tiny);
  check<T>({huge, huge, -huge}, huge);
  check<T>({huge, half_huge_ulp, -tiny}, huge);
  check<T>({huge, half_huge_ulp}, infinity);
  check<T>({-infinity, huge, huge}, -infinity);
  check<T>({infinity, -infinity}, Limits::quiet_NaN());
  check<T>({1, -Limits::quiet_NaN()}, Limits::quiet_NaN());
  check(std::vector<T>(4096, 2 - ulp), 4096 * (2 - ulp));
}

TEST(ExactSumKernel, RoundsOnceWhateverSurroundsTheTerms) {
  test::on_each_target([] {
    check_rounding<float>();
    check_rounding<double>();
  });
}

TEST(ExactSumKernel, AgreesWithIntegerArithmetic) {
  test::on_each_target([] {
    std::mt19937_64 random{1};
    for (int trial = 0; trial < 200; ++trial) {
      std::vector<double> values(random() % 1000);
      std::int64_t total = 0;
      const int scale = static_cast<int>(random() % 1900) - 1000;
      for (double& value : values) {
        const auto term = static_cast<std::int64_t>(random()) >> (11 + random() % 40);
        total += term;
        value = std::ldexp(static_cast<double>(term), scale);
      }
      ASSERT_EQ(sum_of(values), std::ldexp(static_cast<double>(total), scale));
    }
  });
}

}  // namespace
}  // namespace xorcube::kernels
