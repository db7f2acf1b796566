// Learns the layouts between which an array moves, when each rank knows only its own block sizes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <xorcube/cube.hpp>

#include "array/fault.hpp"
#include "array/layout.hpp"

namespace xorcube::array {

/// What one rank asks for.
struct Move {
  std::string_view call;
  std::size_t from_count = 0;
  std::size_t to_count = 0;
  std::int64_t distance = 0;
  Fault fault = std::nullopt;
};

/// The arguments of find_routes. The layouts are true for this rank and all that it deals with.
struct Survey {
  Layout from;
  Layout to;
  std::size_t rotation;
};

/// Up to this many ranks, one allgather of the block sizes is the cheapest way.
inline constexpr int survey_gather_limit = 64;

/// Collective. If any rank has a fault, or the distances or the totals differ, all throw. Above
/// `gather_limit` ranks, a rank hears only from those whose blocks could meet its own: a handful,
/// if the blocks are about even.
Survey survey(Cube& cube, const Move& move, int gather_limit = survey_gather_limit);

}  // namespace xorcube::array
