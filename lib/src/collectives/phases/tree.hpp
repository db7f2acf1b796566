// Collectives on the k-nomial tree of a team: in each stage, one member of every sub-cube speaks
// for it. With radix 2 that is the binomial tree.
#pragma once

#include <optional>

#include "collectives/algorithm.hpp"

namespace xorcube {

/// Combines the members' `value`s, and returns where the root has the result. Partial results go to
/// `home` if there is one.
std::optional<Slice> reduce_up_tree(Builder& schedule, const Team& team, int root, int radix,
                                    Slice value, std::optional<Slice> home);
Cost reduce_up_tree_cost(const Tier& tier, int radix, double bytes);

void broadcast_down_tree(Builder& schedule, const Team& team, int root, int radix, Slice data);
Cost broadcast_down_tree_cost(const Tier& tier, int radix, double bytes);

/// Collects each member's `block` in the root's `home`. Other members may have one too, and
/// otherwise relay through scratch.
void gather_up_tree(Builder& schedule, const Team& team, int root, int radix, const Blocks& blocks,
                    Slice block, std::optional<Slice> home);

/// The reverse: each member's `block` is filled from the root's `home`.
void scatter_down_tree(Builder& schedule, const Team& team, int root, int radix,
                       const Blocks& blocks, Slice block, std::optional<Slice> home);

/// Of either of the two, apart from scratch.
Cost blocks_on_tree_cost(const Tier& tier, int radix, double block_bytes);

/// The whole cube on two trees: one in each group, and one across the groups' leaders.
std::optional<Slice> reduce_by_groups(Builder& schedule, const Groups& groups, int root,
                                      const Tuning& tuning, std::optional<Slice> home);
Cost reduce_by_groups_cost(const Groups& groups, const Tuning& tuning, double bytes);

void broadcast_by_groups(Builder& schedule, const Groups& groups, int root, const Tuning& tuning);
Cost broadcast_by_groups_cost(const Groups& groups, const Tuning& tuning, double bytes);

}  // namespace xorcube
