// Which parts of a block go to and come from which ranks in a cyclic shift.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <xorcube/cube.hpp>

#include "array/fault.hpp"

namespace xorcube::array {

/// In elements. Messages with one peer, which may be this rank, are in matching order.
struct ShiftRoutes {
  std::vector<Message> sends;
  std::vector<Message> receives;
};

/// Up to this many ranks, one allgather of the block sizes is the cheapest way to the routes.
inline constexpr int shift_gather_limit = 64;

/// Collective. If any rank has a fault, or the distances differ, all throw. Above `gather_limit`
/// ranks, a rank hears only from those whose blocks could meet its own: a handful, if the blocks
/// are about even.
ShiftRoutes route_shift(Cube& cube, std::size_t count, std::int64_t distance, const Fault& fault,
                        int gather_limit = shift_gather_limit);

}  // namespace xorcube::array
