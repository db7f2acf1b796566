// Arithmetic to about 32 digits, for factors whose rounding would be repeated many times over.
#pragma once

#include <cmath>

namespace xorcube::kernels {

/// A number as the sum of two doubles, of which `high` is the nearest to it.
struct Precise {
  double high = 0;
  double low = 0;
};

/// a·x + b
inline Precise multiply_add(Precise a, Precise x, Precise b) {
  const double product = a.high * x.high;
  const double sum = product + b.high;
  const double b_part = sum - product;
  const double lost = ((product - (sum - b_part)) + (b.high - b_part)) +
                      std::fma(a.high, x.high, -product) +
                      (a.high * x.low + a.low * x.high + b.low);
  const double high = sum + lost;
  return {high, lost - (high - sum)};
}

}  // namespace xorcube::kernels
