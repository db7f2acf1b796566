// Phases in which every member meets every other directly, `window` of them in a round. No byte
// travels twice, at any team size, for the price of size − 1 messages.
#pragma once

#include <vector>

#include "collectives/algorithm.hpp"

namespace xorcube {

/// Calls `meet(to, from)` once for each other member. On a power of two, `to` and `from` coincide.
template <class Meet>
void meet_pairwise(Builder& schedule, const Team& team, int window, Meet meet) {
  for (int step = 1; step < team.size; ++step) {
    if ((step - 1) % window == 0) schedule.next_round();
    if (is_power_of_two(team.size)) {
      meet(team.me ^ step, team.me ^ step);
    } else {
      meet(team.after(step), team.after(-step));
    }
  }
}

Cost pairwise_cost(const Tier& tier, int window, double block_bytes);

/// Sends block i of `value` to member i, and returns every member's version of this member's block.
std::vector<Slice> transpose(Builder& schedule, const Team& team, int window, const Blocks& blocks,
                             Slice value);

/// Reduces block r of the input on rank r, and returns where the result lies.
Slice reduce_own_block(Builder& schedule, const Shape& shape, int window, const Blocks& blocks,
                       std::optional<Slice> out);
Cost reduce_own_block_cost(const Load& load, int window, double block_bytes);

/// Sends `block` to all, and receives theirs into `all`.
void allgather_directly(Builder& schedule, const Team& team, int window, const Blocks& blocks,
                        Slice block, Slice all);

/// Only the root meets the others. `move(member)` adds the message between it and that member.
template <class Move>
void meet_root(Builder& schedule, int size, int root, int window, Move move) {
  const Team team{size, root};
  for (int step = 1; step < size && schedule.rank() == root; ++step) {
    if ((step - 1) % window == 0) schedule.next_round();
    move(team.after(step));
  }
  if (schedule.rank() == root) return;
  schedule.next_round();
  move(schedule.rank());
}

Cost meet_root_cost(const Tier& tier, int window, double block_bytes);

void gather_directly(Builder& schedule, int size, int root, int window, const Blocks& blocks,
                     Slice block, Slice all);

}  // namespace xorcube
