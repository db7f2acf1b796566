// Moving the elements of an array whose blocks lie on the ranks in rank order.
#pragma once

#include <cstddef>
#include <cstdint>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>

namespace xorcube {

namespace detail {

XORCUBE_API void redistribute(Cube& cube, InputBlock in, OutputBlock out);
XORCUBE_API void cyclic_shift(Cube& cube, InputBlock in, OutputBlock out, std::int64_t distance);

}  // namespace detail

/// Copies the array, in order, into blocks that have the lengths of `out`. The ranges may overlap.
/// All ranks throw unless the two arrays are equally long.
template <Input In, OutputFor<In> Out>
void redistribute(Cube& cube, In&& in, Out&& out) {
  detail::redistribute(cube, detail::input_block(in), detail::output_block(out));
}

/// This rank's part of the sum of all ranks' `count`. Parts differ by at most one, and the longer
/// ones come first. Collective.
[[nodiscard]] XORCUBE_API std::size_t even_share(Cube& cube, std::size_t count);

/// Moves element i of the whole array to (i + distance) mod n, as numpy.roll does. `out` has the
/// length of `in`, and is either the same range or apart from it. If one rank's ranges will not do,
/// or the ranks' distances differ, all ranks throw.
template <Input In, OutputFor<In> Out>
void cyclic_shift(Cube& cube, In&& in, Out&& out, std::int64_t distance) {
  detail::cyclic_shift(cube, detail::input_block(in), detail::output_block(out), distance);
}

}  // namespace xorcube
