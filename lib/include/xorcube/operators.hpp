#pragma once

#include <cmath>
#include <concepts>
#include <limits>

namespace xorcube {

namespace detail {

template <bool Largest>
struct Extremum {
  template <class T>
  constexpr T operator()(const T& left, const T& right) const {
    if constexpr (std::floating_point<T>) {
      // One fixed NaN, so that the bits do not depend on the order of the operands.
      if (std::isunordered(left, right)) return std::numeric_limits<T>::quiet_NaN();
      if (left == right) return std::signbit(left) == Largest ? right : left;
    }
    return (Largest ? left < right : right < left) ? right : left;
  }
};

}  // namespace detail

/// The smaller and the larger operand; of two equivalent ones, the left. For floating point the
/// result is NaN if either operand is, and -0.0 lies below 0.0.
using Min = detail::Extremum<false>;
using Max = detail::Extremum<true>;
inline constexpr Min min{};
inline constexpr Max max{};

/// What the caller promises about an operator beyond associativity; see exact and commutative.
template <class Op, bool IsExact, bool IsCommutative>
struct Promised {
  Op op;

  template <class T>
  constexpr auto operator()(const T& left, const T& right) const -> decltype(op(left, right)) {
    return op(left, right);
  }
};

/// Promises that every bracketing of `op` gives the same bits, which opens more algorithms.
template <class Op>
constexpr Promised<Op, true, false> exact(Op op) {
  return {op};
}

/// Promises that the operands of `op` may be swapped. Together with `exact`, this lets ranks be
/// regrouped by node.
template <class Op>
constexpr Promised<Op, false, true> commutative(Op op) {
  return {op};
}

}  // namespace xorcube
