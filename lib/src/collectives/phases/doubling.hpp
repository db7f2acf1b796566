// An allgather in ⌈log2 size⌉ rounds that moves no byte twice, at any team size.
#pragma once

#include "collectives/algorithm.hpp"

namespace xorcube {

/// Member i has block i of `all`, and ends with every block. A member that is `complete` from the
/// start receives nothing.
void allgather_by_doubling(Builder& schedule, const Team& team, const Blocks& blocks, Slice all,
                           int complete = -1);
Cost allgather_by_doubling_cost(const Tier& tier, double block_bytes);

}  // namespace xorcube
