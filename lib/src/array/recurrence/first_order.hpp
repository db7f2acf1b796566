#pragma once

#include <xorcube/cube.hpp>

#include "kernels/recurrence.hpp"

namespace xorcube::array {

/// For real and complex numbers, which at this order have kernels of their own.
template <class T>
void solve_first_order(Cube& cube, kernels::Steps<T> steps, T x0, T* x);

}  // namespace xorcube::array
