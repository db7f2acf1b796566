// Fetching elements by their indices in an array whose blocks lie on the ranks in rank order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <xorcube/cube.hpp>
#include <xorcube/detail/bytes.hpp>

namespace xorcube {

/// As `take`, for elements whose size is known only at run time.
XORCUBE_API void take_bytes(Cube& cube, std::size_t element_size, std::span<const std::byte> in,
                            std::span<const std::uint64_t> indices, std::span<std::byte> out);

/// `out[i]` gets the element at `indices[i]` of the whole array, as with numpy.take. Each rank has
/// its own indices, such as those from `sort_with_indices`. `out` may overlap `in`. Collective.
template <Input In, OutputFor<In> Out>
void take(Cube& cube, In&& in, std::span<const std::uint64_t> indices, Out&& out) {
  take_bytes(cube, sizeof(ElementOf<In>), detail::bytes_of(in), indices, detail::bytes_of(out));
}

}  // namespace xorcube
