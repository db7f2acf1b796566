// Linear recurrences along an array whose blocks lie on the ranks in rank order.
#pragma once

#include <concepts>
#include <span>
#include <variant>

#include <xorcube/cube.hpp>

namespace xorcube {

namespace detail {

template <class T>
concept RecurrenceNumber = std::same_as<T, float> || std::same_as<T, double>;

/// One value for every step, or one for each.
template <class T>
using Coefficients = std::variant<T, std::span<const T>>;

template <RecurrenceNumber T>
XORCUBE_API void solve_recurrence(Cube& cube, Coefficients<T> a, std::span<const T> b, T x0,
                                  std::span<T> x);

}  // namespace detail

/// Solves x[i] = a[i]·x[i−1] + b[i] with x[−1] = x0, which all ranks pass alike.
///
/// The three ranges have one length; `x` may be the same range as `a` or `b`, or apart from them.
/// If one rank's ranges will not do, all ranks throw. Where a carry between blocks could overflow
/// or cancel badly, the ranks take turns and the result is that of the serial loop.
template <Input A, Input B, OutputFor<B> X>
  requires detail::RecurrenceNumber<ElementOf<B>> && std::same_as<ElementOf<A>, ElementOf<B>>
void solve_recurrence(Cube& cube, A&& a, B&& b, ElementOf<B> x0, X&& x) {
  using T = ElementOf<B>;
  detail::solve_recurrence<T>(cube, std::span<const T>{a}, b, x0, x);
}

/// The same with one coefficient for every step.
template <Input B, OutputFor<B> X>
  requires detail::RecurrenceNumber<ElementOf<B>>
void solve_recurrence(Cube& cube, ElementOf<B> a, B&& b, ElementOf<B> x0, X&& x) {
  detail::solve_recurrence<ElementOf<B>>(cube, a, b, x0, x);
}

}  // namespace xorcube
