// A level tree, numbered from the root on: position i sends to k·i + 1 … k·i + k, all at once. No
// rank sends more than k messages, where the root of a k-nomial tree sends k − 1 at every level.
//
// Any p. About log_k p rounds of up to k messages of m bytes.
#include "collectives/phases/by_groups.hpp"

namespace xorcube {
namespace {

int depth_of(int size, int arity) {
  int depth = 0;
  for (int position = size - 1; position > 0; position = (position - 1) / arity) ++depth;
  return depth;
}

/// The fewest children that make the tree as shallow as `radix` would.
int arity_for(int size, int radix) {
  int arity = 2;
  while (depth_of(size, arity) > depth_of(size, radix)) ++arity;
  return arity;
}

void on_team(Builder& schedule, const Team& team, int root, int radix) {
  const int arity = arity_for(team.size, radix);
  const int position = team.after(-root);
  const auto rank_at = [&](int other) { return team.rank_of((root + other) % team.size); };
  schedule.next_round();
  if (position > 0) schedule.receive(rank_at((position - 1) / arity), schedule.output());
  if (position > (team.size - 1) / arity) return;
  schedule.next_round();
  const int first = arity * position + 1;
  for (int child = first; child < std::min(first + arity, team.size); ++child) {
    schedule.send(rank_at(child), schedule.output());
  }
}

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  spread_by_groups(schedule, shape.placement->nodes(), shape.root(), tuning, on_team);
}

Cost cost_on_tier(const Tier& tier, int radix, double bytes) {
  const int arity = arity_for(tier.size, radix);
  Cost cost;
  for (int level = 1, left = tier.size - 1; left > 0; left -= level) {
    const int senders = std::min(level, ceil_div(left, arity));
    cost.one_way(tier.farthest(1.0 * senders / tier.size), bytes, std::min(arity, left));
    level = std::min(senders * arity, left);
  }
  return cost;
}

Cost cost(const Load& load, const Tuning& tuning) {
  const Groups& nodes = load.placement->nodes();
  return cost_on_tier(nodes.outer(), tuning.outer_radix, load.bytes) +
         cost_on_tier(nodes.inner(), tuning.inner_radix, load.bytes);
}

}  // namespace

extern const Algorithm broadcast_kary{Operation::broadcast, "k-ary", build, cost, Knob::radices};

}  // namespace xorcube
