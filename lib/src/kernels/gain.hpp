// A product of many factors that neither overflows nor underflows on the way.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace xorcube::kernels {

class Gain {
 public:
  /// Whether it takes every double to zero.
  bool vanishes() const { return high_ == 0 || exponent_ < -beyond_range; }

  /// Multiplies by base + rest, in which form a factor near ±1 keeps digits that one double lacks.
  void multiply(double base, double rest) {
    if (!moderate(high_) || !moderate(base)) return multiply(base + rest);
    const double head = high_ * base;
    const double tail = low_ * base + high_ * rest;
    high_ = head + tail;
    low_ = tail - (high_ - head);
    if (!moderate(high_)) rescale();
  }

  void multiply(double factor) {
    int exponent = 0;
    high_ *= std::frexp(factor, &exponent);
    exponent_ += std::isfinite(factor) ? exponent : 0;
    low_ = 0;
    rescale();
  }

  friend Gain operator*(Gain left, const Gain& right) {
    left.exponent_ += right.exponent_;
    left.multiply(right.high_);
    return left;
  }

  /// Overflows or underflows only if the result does.
  double times(double value) const {
    Gain product = *this;
    product.multiply(value);
    const auto exponent = std::clamp(product.exponent_, -beyond_range, beyond_range);
    return std::ldexp(product.high_, static_cast<int>(exponent));
  }

 private:
  /// A power of two that takes any double out of range, whatever high_ is.
  static constexpr std::int64_t beyond_range = 2600;

  static bool moderate(double x) { return std::abs(x) > 0x1p-400 && std::abs(x) < 0x1p400; }

  void rescale() {
    if (!std::isfinite(high_)) return;
    int exponent = 0;
    high_ = std::frexp(high_, &exponent);
    low_ = std::ldexp(low_, -exponent);
    exponent_ += exponent;
  }

  double high_ = 1;
  double low_ = 0;  // what rounding took from high_
  std::int64_t exponent_ = 0;
};

}  // namespace xorcube::kernels
