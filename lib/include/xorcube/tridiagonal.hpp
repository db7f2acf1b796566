// Tridiagonal systems whose rows lie on the ranks in rank order.
#pragma once

#include <concepts>
#include <span>

#include <xorcube/cube.hpp>

namespace xorcube {

namespace detail {

template <class T>
struct TridiagonalRows {
  std::span<const T> lower, diagonal, upper, rhs;
};

XORCUBE_API void solve_tridiagonal(Cube& cube, const TridiagonalRows<float>& rows,
                                   std::span<float> x);
XORCUBE_API void solve_tridiagonal(Cube& cube, const TridiagonalRows<double>& rows,
                                   std::span<double> x);

}  // namespace detail

/// Solves lower[i]·x[i−1] + diagonal[i]·x[i] + upper[i]·x[i+1] = rhs[i]. The whole array's first
/// `lower` and last `upper` are not used.
///
/// The five ranges have one length; `x` may be the same range as any other, or apart from it. Rows
/// are never exchanged, which suits diagonally dominant and positive definite matrices. If the
/// matrix needs pivoting, is singular to working precision or is not finite, all ranks throw,
/// and no input has been overwritten.
template <Input Lower, Input Diagonal, Input Upper, Input Rhs, OutputFor<Rhs> X>
  requires std::same_as<ElementOf<X>, float> || std::same_as<ElementOf<X>, double>
void solve_tridiagonal(Cube& cube, Lower&& lower, Diagonal&& diagonal, Upper&& upper, Rhs&& rhs,
                       X&& x) {
  using T = ElementOf<X>;
  detail::solve_tridiagonal(cube, detail::TridiagonalRows<T>{lower, diagonal, upper, rhs},
                            std::span<T>{x});
}

}  // namespace xorcube
