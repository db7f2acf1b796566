#pragma once

#include <array>
#include <cstdint>

#include <xorcube/cube.hpp>

namespace xorcube::array {

/// Whether all ranks pass the same value. Collective.
inline bool all_agree(Cube& cube, std::uint64_t value) {
  std::array bounds{value, ~value};
  cube.allreduce(bounds, bounds, max);
  return bounds[0] == ~bounds[1];
}

}  // namespace xorcube::array
