#pragma once

#include "collectives/algorithm.hpp"

namespace xorcube {

/// Spreads data from the root to the leaders of all groups, and then within each group. Both levels
/// run `on_team(schedule, team, root, radix)`.
template <class OnTeam>
void spread_by_groups(Builder& schedule, const Groups& groups, int root, const Tuning& tuning,
                      OnTeam on_team) {
  const int rank = schedule.rank();
  const int leader = groups.leader_position(rank, root);
  if (groups.position_of(rank) == leader) {
    on_team(schedule, groups.leaders(rank, root), groups.group_of(root), tuning.outer_radix);
  }
  on_team(schedule, groups.within(rank), leader, tuning.inner_radix);
}

}  // namespace xorcube
