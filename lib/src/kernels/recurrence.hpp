// Vector kernels for x[i] = a[i]·x[i−1] + b[i], in float and double. A block is cut into stretches,
// one for each lane and one for what is left over, and each runs the serial loop on its own.
#pragma once

#include <array>
#include <cstddef>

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

/// A run of steps of the recurrence.
template <class T>
struct Steps {
  const T* a;  ///< null where `constant` stands for all
  T constant;
  const T* b;
  std::size_t count;

  T coefficient(std::size_t i) const { return a != nullptr ? a[i] : constant; }

  Steps part(std::size_t offset, std::size_t length) const {
    return {a != nullptr ? a + offset : nullptr, constant, b + offset, length};
  }
};

/// The largest |a[j]·…·a[i]|, by which a run magnifies an error. All are at least 1.
struct Growth {
  double from_start = 1;  ///< j is the first step
  double to_end = 1;      ///< i is the last
  double anywhere = 1;
};

/// A stretch takes x to gain·x + offset. The offset is not finite if some a or b is not.
struct StretchSummary {
  Gain gain;
  double offset = 0;
  double peak = 0;  ///< the largest magnitude on the way from 0 to `offset`
  double largest_b = 0;
  Growth growth;
};

inline constexpr std::size_t most_stretches = 9;

template <class T>
using PerStretch = std::array<T, most_stretches>;

/// Returns the number of stretches.
std::size_t summarise_stretches(Steps<float> steps, PerStretch<StretchSummary>& summaries);
std::size_t summarise_stretches(Steps<double> steps, PerStretch<StretchSummary>& summaries);

/// Writes the solution, given the value that precedes each stretch. `x` may be `a` or `b`.
void solve_stretches(Steps<float> steps, const PerStretch<float>& starts, float* x);
void solve_stretches(Steps<double> steps, const PerStretch<double>& starts, double* x);

/// The plain loop, which returns its last value. Never inlined, since a vector target would fuse
/// its multiply and add and so change its bits.
template <class T>
[[gnu::noinline]] T solve_serially(Steps<T> steps, T carry, T* x) {
  for (std::size_t i = 0; i < steps.count; ++i) {
    x[i] = carry = steps.coefficient(i) * carry + steps.b[i];
  }
  return carry;
}

}  // namespace xorcube::kernels
