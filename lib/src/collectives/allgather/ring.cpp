// Blocks go round a ring that visits one node after another, so one rank of a node uses its link.
//
// Any p. p − 1 rounds of one block, which is optimal in bytes.
#include "collectives/algorithm.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& /*tuning*/) {
  const Team ring = shape.placement->nodes().in_order(schedule.rank());
  const auto block_from = [&](int distance) {
    return schedule.output().part(shape.blocks[ring.rank_of(ring.after(-distance))]);
  };
  schedule.copy(block_from(0), schedule.input());
  for (int distance = 1; distance < ring.size; ++distance) {
    schedule.next_round();
    schedule.send(ring.rank_of(ring.after(1)), block_from(distance - 1));
    schedule.receive(ring.rank_of(ring.after(-1)), block_from(distance));
  }
}

Cost cost(const Load& load, const Tuning& /*tuning*/) {
  Cost total{.copied = load.largest_block};
  if (load.size() == 1) return total;
  const Groups& nodes = load.placement->nodes();
  const Tier& slowest = nodes.count() > 1 ? nodes.outer() : nodes.inner();
  total.exchange(slowest.rotation(1), load.largest_block, 1, load.size() - 1);
  return total;
}

}  // namespace

extern const Algorithm allgather_ring{.operation = Operation::allgather,
                                      .name = "ring",
                                      .build = build,
                                      .cost = cost,
                                      .one_port = true};

}  // namespace xorcube
