#pragma once

#include <fmt/format.h>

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

inline void require_length(const char* buffer, std::size_t length, std::size_t needed) {
  if (length == needed) return;
  throw Error{fmt::format("the {} has {} elements, but needs {}", buffer, length, needed)};
}

}  // namespace xorcube::array
