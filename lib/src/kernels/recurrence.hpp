// Vector kernels for x[i] = a[i]·x[i−1] + b[i], in real and complex numbers. A block is cut into
// stretches, one for each lane and one for what is left over, and each runs the serial loop on its
// own.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>

#include "kernels/gain.hpp"

namespace xorcube::kernels {

/// The steps in each of `lanes` equal stretches, a multiple of `unit`. Stretches that lay about a
/// multiple of 1 KiB apart would compete for the same few sets of the caches. Long ones can afford
/// to leave more steps over, and so to keep well clear.
constexpr std::size_t stretch_length(std::size_t steps, std::size_t lanes, std::size_t step_bytes,
                                     std::size_t unit = 1) {
  const std::size_t longest = steps / lanes / unit * unit;
  const std::size_t spare = longest * step_bytes >= (1 << 20) ? 1024 : 32;
  for (std::size_t length = longest; length > 64 && length + spare >= longest; length -= unit) {
    const std::size_t bytes = length * step_bytes;
    if (spare > 32 ? bytes % 4096 - 2816 <= 192 : bytes % 1024 - 64 <= 896) return length;
  }
  return longest;
}

template <class T>
inline constexpr bool is_complex = !std::is_floating_point_v<T>;

/// What passes from one step to the next, and from one stretch to the next.
template <class T>
using Carry = std::conditional_t<is_complex<T>, std::complex<double>, T>;
template <class T>
using WideCarry = std::conditional_t<is_complex<T>, std::complex<double>, double>;

/// A run of steps of the recurrence.
template <class T>
struct Steps {
  const T* a;
  std::optional<T> constant;  ///< if there is one, it stands for `a`
  const T* b;
  std::size_t count;

  Carry<T> coefficient(std::size_t i) const { return constant ? *constant : a[i]; }

  Steps part(std::size_t offset, std::size_t length) const {
    return {constant ? a : a + offset, constant, b + offset, length};
  }
};

/// The largest |a[j]·…·a[i]|, by which a run magnifies an error. All are at least 1.
struct Growth {
  double from_start = 1;  ///< j is the first step
  double to_end = 1;      ///< i is the last
  double anywhere = 1;
};

/// A stretch takes x to gain·x + offset. The offset is not finite if some a or b is not.
template <class T>
struct StretchSummary {
  GainOf<WideCarry<T>> gain;
  WideCarry<T> offset = 0;
  double peak = 0;       ///< the largest part of any value on the way from 0 to `offset`
  double largest_b = 0;  ///< likewise
  Growth growth;
  std::size_t length = 0;
};

template <class T>
using PerStretch = std::array<T, 9>;

template <class T>
struct FirstOrderKernels {
  std::size_t stretches;
  PerStretch<StretchSummary<T>> (*summarise)(Steps<T> steps);
  /// Finds the last value of each stretch from its last steps alone. Returns false if their
  /// coefficients do not shrink what precedes them far below its last digit.
  bool (*guess_ends)(Steps<T> steps, PerStretch<Carry<T>>& ends);
  /// Takes the value that precedes each stretch, and returns the last of each. Writes the solution
  /// unless `x` is null; it may be `a` or `b`.
  PerStretch<Carry<T>> (*solve)(Steps<T> steps, PerStretch<Carry<T>> starts, T* x);
};

using FirstOrderTable =
    std::tuple<FirstOrderKernels<float>, FirstOrderKernels<double>,
               FirstOrderKernels<std::complex<float>>, FirstOrderKernels<std::complex<double>>>;

/// The kernels for this processor.
const FirstOrderTable& first_order_table();

template <class T>
const FirstOrderKernels<T>& first_order_kernels() {
  return std::get<FirstOrderKernels<T>>(first_order_table());
}

}  // namespace xorcube::kernels
