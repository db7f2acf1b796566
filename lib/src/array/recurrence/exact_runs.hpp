// Over a long memory the serial loop gathers many roundings, and so does a map, which is found by a
// run from 0. These recognise where the serial loop may gather none, and the map would be far
// worse.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>

#include "kernels/precise.hpp"
#include "kernels/recurrence.hpp"

namespace xorcube::array {

/// Whether the last steps all hold one value still, and `end` is within so many roundings of it. A
/// run from elsewhere stalls up to 1/(1 − |a|) roundings short of that value, or circles it.
template <class T>
bool ends_at_rest(kernels::Steps<T> steps, T end, std::size_t roundings) {
  constexpr std::size_t steps_seen = 4;
  constexpr double shortest_memory = 8;
  constexpr double rounding = 2 * std::numeric_limits<decltype(std::real(end))>::epsilon();
  if (steps.count < steps_seen) return false;
  const auto holds = [&](std::size_t i, T value, double slack) {
    const T pull = (T{1} - steps.coefficient(i)) * value;
    return kernels::largest_part(pull - steps.b[i]) <
           slack * rounding * kernels::largest_part(pull);
  };

  const std::size_t last = steps.count - 1;
  if (!holds(last, end, static_cast<double>(roundings))) return false;
  const double memory = 1 / std::abs(1 - std::abs(steps.coefficient(last)));
  if (memory < shortest_memory || !holds(last, end, memory)) return false;
  const T rest = steps.b[last] / (T{1} - steps.coefficient(last));
  for (std::size_t i = steps.count - steps_seen; i < last; ++i) {
    if (!holds(i, rest, 2)) return false;
  }
  return true;
}

/// ±1 or ±i
template <class T>
bool is_turn(T a) {
  return kernels::largest_part(a) == 1 && std::real(a) * std::imag(a) == 0;
}

/// Whether a·x + b is `result` without rounding.
inline bool is_exact_step(std::complex<double> a, std::complex<double> x, std::complex<double> b,
                          std::complex<double> result) {
  const auto adds_up = [&](double by_real, double by_imaginary, double term, double sum) {
    const kernels::Precise exact = kernels::multiply_add(
        {a.real()}, {by_real}, kernels::multiply_add({a.imag()}, {by_imaginary}, {term}));
    return exact.high == sum && exact.low == 0;
  };
  return adds_up(x.real(), -x.imag(), b.real(), result.real()) &&
         adds_up(x.imag(), x.real(), b.imag(), result.imag());
}

/// Whether no step from `x` rounds, although the first ones would round most values.
template <class T>
bool runs_exactly(kernels::Steps<T> steps, T x) {
  constexpr std::size_t first_steps = 32;
  bool scaled = false;
  for (std::size_t i = 0; i < steps.count && (scaled || i < first_steps); ++i) {
    const T a = steps.coefficient(i);
    scaled = scaled || (x != T{} && a != T{} && !is_turn(a));
    const T next = a * x + steps.b[i];
    if (!is_exact_step(a, x, steps.b[i], next)) return false;
    x = next;
  }
  return scaled && steps.count >= first_steps;
}

}  // namespace xorcube::array
