// Rotation of an array whose blocks lie on the ranks in rank order.
#pragma once

#include <cstdint>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>

namespace xorcube {

namespace detail {

XORCUBE_API void cyclic_shift(Cube& cube, InputBlock in, OutputBlock out, std::int64_t distance);

}  // namespace detail

/// Moves element i of the whole array to (i + distance) mod n, as numpy.roll does. `out` has the
/// length of `in`, and is either the same range or apart from it. If one rank's ranges will not do,
/// or the ranks' distances differ, all ranks throw.
template <Input In, OutputFor<In> Out>
void cyclic_shift(Cube& cube, In&& in, Out&& out, std::int64_t distance) {
  detail::cyclic_shift(cube, detail::input_block(in), detail::output_block(out), distance);
}

}  // namespace xorcube
