// Scatter the vector, then allgather it (van de Geijn): first across the nodes' leaders, then
// within each node.
//
// Any p. ⌈log_k p⌉ + ⌈log2 p⌉ rounds, and 2m bytes on each level.
#include "collectives/phases/by_groups.hpp"
#include "collectives/phases/doubling.hpp"
#include "collectives/phases/tree.hpp"

namespace xorcube {
namespace {

void on_team(Builder& schedule, const Team& team, int root, int radix) {
  const Slice data = schedule.output();
  const Blocks pieces = Blocks::dividing(data.count, team.size);
  scatter_down_tree(schedule, team, root, radix, pieces, data.part(pieces[team.me]), data);
  allgather_by_doubling(schedule, team, pieces, data, root);
}

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  spread_by_groups(schedule, shape.placement->nodes(), shape.root(), tuning, on_team);
}

Cost cost(const Load& load, const Tuning& tuning) {
  const auto on_tier = [&](const Tier& tier, int radix) {
    const double piece = load.piece(load.bytes, tier.size);
    Cost spreading = allgather_by_doubling_cost(tier, piece);
    if (tier.size == 2) spreading.traffic[0].both_ways = false;  // the root receives nothing
    return blocks_on_tree_cost(tier, radix, piece) + spreading;
  };
  const Groups& nodes = load.placement->nodes();
  return on_tier(nodes.outer(), tuning.outer_radix) + on_tier(nodes.inner(), tuning.inner_radix);
}

}  // namespace

extern const Algorithm broadcast_scatter_allgather{Operation::broadcast, "scatter-allgather", build,
                                                   cost, Knob::radices};

}  // namespace xorcube
