// Each half of the vector is pipelined down its own binary tree, and the inner ranks of one tree
// are the leaves of the other (Sanders, Speck and Träff). So a rank sends no more than it receives.
// The pipeline runs on from each node's leader into two trees within the node.
//
// Any p. With s segments, s + log2 p ticks of two messages of m/2s: m bytes as s grows, the
// optimum.
#include "collectives/algorithm.hpp"

namespace xorcube {
namespace {

/// Pipelines `data` from the root, which has it in tick `ready`. Returns when this member has it.
std::size_t down_tree(Builder& schedule, const Team& team, int root, bool mirrored, Slice data,
                      std::size_t ready) {
  // The root is position 0, with the one child 1; position i has the children 2i and 2i + 1.
  const auto mirror = [&](int position) {
    return mirrored ? (team.size - position) % team.size : position;
  };
  const auto rank_at = [&](int position) {
    return team.rank_of((root + mirror(position)) % team.size);
  };
  const int position = mirror(team.after(-root));

  if (position > 0) {
    schedule.set_lag(ready + floor_log2(position));
    schedule.receive(rank_at(position / 2), data);
    ready += floor_log2(position) + 1;
  }
  schedule.set_lag(ready);
  for (const int child : {2 * position, 2 * position + 1}) {
    if (child > 0 && child < team.size) schedule.send(rank_at(child), data);
  }
  return ready;
}

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  const Groups& nodes = shape.placement->nodes();
  const int rank = schedule.rank();
  const int leader = nodes.leader_position(rank, shape.root());
  const Team leaders = nodes.leaders(rank, shape.root());
  const int root_node = nodes.group_of(shape.root());
  const Blocks halves = Blocks::dividing(shape.count, 2);

  schedule.begin_pipeline(tuning.segment_of(halves[1].count));
  for (const int half : {0, 1}) {
    const Slice data = schedule.output().part(halves[half]);
    // The other ranks of a node walk their leader's tree too, to learn when it has the data.
    Builder discarded{{.rank = rank}};
    const std::size_t ready = down_tree(nodes.position_of(rank) == leader ? schedule : discarded,
                                        leaders, root_node, half == 1, data, 0);
    down_tree(schedule, nodes.within(rank), leader, half == 1, data, ready);
  }
  schedule.end_pipeline();
}

Cost cost(const Load& load, const Tuning& tuning) {
  Cost total;
  const double segment = load.piece(load.bytes, 2.0 * tuning.segments);
  const Groups& nodes = load.placement->nodes();
  // The slower level sets the pace, and the other only adds its depth.
  int ticks = tuning.segments - 1;
  for (const Tier* tier : {&nodes.outer(), &nodes.inner()}) {
    if (tier->size == 1) continue;
    const double rounds = ticks + floor_log2(tier->size - 1) + 1;
    const bool relays = tier->size > 2;
    total.traffic.push_back({tier->farthest(), segment, 2, rounds, relays});
    ticks = 0;
  }
  // A leader copies each segment into its node while the network waits.
  if (nodes.count() > 1 && nodes.inner().size > 1) total.copied = load.bytes;
  return total;
}

}  // namespace

extern const Algorithm broadcast_two_tree{Operation::broadcast, "two-tree", build, cost,
                                          Knob::segments};

}  // namespace xorcube
