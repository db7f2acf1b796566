// A product of many factors that neither overflows nor underflows on the way.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <type_traits>

#include "kernels/precise.hpp"

namespace xorcube::kernels {

inline double largest_part(double x) { return std::abs(x); }

inline double largest_part(std::complex<double> x) {
  return std::max(std::abs(x.real()), std::abs(x.imag()));
}

/// Number is double or std::complex<double>.
template <class Number>
class GainOf {
 public:
  GainOf() = default;

  /// base + rest, in which form a factor near ±1 keeps digits that one double lacks.
  explicit GainOf(Number base, Number rest = {}) : high_(base) {
    if (rest != Number{}) {
      high_ += rest;
      low_ = rest - (high_ - base);
    }
    rescale();
  }

  /// Whether it takes every double to zero.
  bool vanishes() const { return high_ == Number{} || exponent_ < -beyond_range; }

  friend GainOf operator*(GainOf left, const GainOf& right) { return left *= right; }

  /// Inlined so that it gets the fused multiply-add of a vector kernel that calls it.
  [[gnu::always_inline]] GainOf& operator*=(GainOf other) {
    exponent_ += other.exponent_;
    if (!moderate(high_) || !moderate(other.high_)) {
      high_ *= other.high_;  // zero or not finite
    } else if constexpr (std::is_same_v<Number, double>) {
      const Precise product = multiply_add({high_, low_}, {other.high_, other.low_}, {});
      high_ = product.high;
      low_ = product.low;
    } else {
      const Precise a{high_.real(), low_.real()}, b{high_.imag(), low_.imag()};
      const Precise c{other.high_.real(), other.low_.real()};
      const Precise d{other.high_.imag(), other.low_.imag()};
      const Precise real = multiply_add(a, c, multiply_add({-b.high, -b.low}, d, {}));
      const Precise imaginary = multiply_add(a, d, multiply_add(b, c, {}));
      high_ = {real.high, imaginary.high};
      low_ = {real.low, imaginary.low};
    }
    rescale();
    return *this;
  }

  [[gnu::always_inline]] GainOf power(std::uint64_t count) const {
    GainOf result;
    for (GainOf square = *this; count != 0; count /= 2, square *= square) {
      if (count % 2 == 1) result *= square;
    }
    return result;
  }

  /// Overflows or underflows only if the result does.
  Number times(Number value) const {
    if (exponent_ == 0) return high_ * value;
    const GainOf other{value};
    const auto exponent = std::clamp(exponent_ + other.exponent_, -beyond_range, beyond_range);
    return scaled(high_ * other.high_, static_cast<int>(exponent));
  }

 private:
  /// A power of two that takes any double out of range, whatever high_ is.
  static constexpr std::int64_t beyond_range = 2600;

  static bool moderate(Number x) { return largest_part(x) > 0x1p-200 && largest_part(x) < 0x1p200; }

  static Number scaled(Number x, int exponent) {
    if constexpr (std::is_same_v<Number, double>) {
      return std::ldexp(x, exponent);
    } else {
      return {std::ldexp(x.real(), exponent), std::ldexp(x.imag(), exponent)};
    }
  }

  void rescale() {
    if (moderate(high_) || high_ == Number{} || !std::isfinite(largest_part(high_))) return;
    const int excess = std::ilogb(largest_part(high_));
    high_ = scaled(high_, -excess);
    low_ = scaled(low_, -excess);
    exponent_ += excess;
  }

  Number high_ = 1;  // moderate, zero or not finite
  Number low_ = 0;   // what rounding took from it
  std::int64_t exponent_ = 0;
};

using Gain = GainOf<double>;

}  // namespace xorcube::kernels
