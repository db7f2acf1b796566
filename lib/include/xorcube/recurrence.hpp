// Linear recurrences along an array whose blocks lie on the ranks in rank order.
//
// `x` has the length of `b`, and is either the same range or apart from it. All ranks pass the same
// initial values and constant coefficients. If one rank's ranges will not do, all ranks throw.
// Where a carry between blocks could overflow or cancel badly, the ranks take turns at the serial
// loop.
#pragma once

#include <complex>
#include <concepts>
#include <span>

#include <xorcube/cube.hpp>

namespace xorcube {

/// The coefficients of a recurrence of order m: m for all steps, or m for each step in turn. The
/// first of the m multiplies x[i−1].
template <class T>
struct Coefficients {
  std::span<const T> values;
  bool per_step = false;
};

template <Input Range>
Coefficients<ElementOf<Range>> constant(const Range& values) {
  return {values, false};
}

template <Input Range>
Coefficients<ElementOf<Range>> per_step(const Range& values) {
  return {values, true};
}

namespace detail {

template <class T>
concept RecurrenceNumber =
    std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::complex<float>> ||
    std::same_as<T, std::complex<double>>;

template <RecurrenceNumber T>
XORCUBE_API void solve_recurrence(Cube& cube, Coefficients<T> a, std::span<const T> b,
                                  std::span<const T> initial, std::span<T> x);

}  // namespace detail

/// Solves x[i] = a[0]·x[i−1] + … + a[m−1]·x[i−m] + b[i], where `initial` is x[−1], …, x[−m].
template <Input B, OutputFor<B> X>
  requires detail::RecurrenceNumber<ElementOf<B>>
void solve_recurrence(Cube& cube, Coefficients<ElementOf<B>> a, B&& b,
                      std::span<const ElementOf<B>> initial, X&& x) {
  detail::solve_recurrence<ElementOf<B>>(cube, a, b, initial, x);
}

/// Solves x[i] = a[i]·x[i−1] + b[i] with x[−1] = x0. `x` may be the same range as `a`.
template <Input A, Input B, OutputFor<B> X>
  requires detail::RecurrenceNumber<ElementOf<B>> && std::same_as<ElementOf<A>, ElementOf<B>>
void solve_recurrence(Cube& cube, A&& a, B&& b, ElementOf<B> x0, X&& x) {
  detail::solve_recurrence<ElementOf<B>>(cube, xorcube::per_step(a), b, {&x0, 1}, x);
}

/// The same with one coefficient for every step.
template <Input B, OutputFor<B> X>
  requires detail::RecurrenceNumber<ElementOf<B>>
void solve_recurrence(Cube& cube, ElementOf<B> a, B&& b, ElementOf<B> x0, X&& x) {
  detail::solve_recurrence<ElementOf<B>>(cube, {{&a, 1}}, b, {&x0, 1}, x);
}

}  // namespace xorcube
