// Vector kernels for x[i] = a[i]·x[i−1] + b[i], in float and double.
#pragma once

#include <cstddef>

#include "kernels/gain.hpp"

namespace xorcube::kernels {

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

/// Upper bounds on |a[j]·…·a[i]|, by which a run magnifies an error. All are at least 1.
struct Growth {
  double from_start = 1;  ///< j is the first step
  double to_end = 1;      ///< i is the last
  double anywhere = 1;
};

/// A run of steps takes x to gain·x + offset.
struct StepSummary {
  Gain gain;
  double offset = 0;
  double largest_b = 0;
  Growth growth;
};

/// The offset is not finite if some a or b is not.
StepSummary summarise_steps(Steps<float> steps);
StepSummary summarise_steps(Steps<double> steps);

/// Writes the solution that follows `carry` and returns the next carry. `x` may be `a` or `b`. It
/// regroups the steps, so the caller must rule out overflow and cancellation from their summary.
float solve_regrouped(Steps<float> steps, float carry, float* x);
double solve_regrouped(Steps<double> steps, double carry, double* x);

/// The same by the serial loop, for any input. Never inlined, since a vector target would fuse its
/// multiply and add and so change its bits.
template <class T>
[[gnu::noinline]] T solve_serially(Steps<T> steps, T carry, T* x) {
  for (std::size_t i = 0; i < steps.count; ++i) {
    x[i] = carry = steps.coefficient(i) * carry + steps.b[i];
  }
  return carry;
}

}  // namespace xorcube::kernels
