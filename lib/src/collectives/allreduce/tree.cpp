// Reduce to rank 0 and broadcast. It sends the fewest messages in all, which is what counts when
// ranks share processors.
//
// Any p. 2⌈log_k p⌉ rounds of up to k − 1 messages of m bytes.
#include "collectives/phases/tree.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  const auto total = reduce_by_groups(schedule, shape.groups(), 0, tuning, schedule.output());
  if (total) schedule.copy(schedule.output(), *total);
  broadcast_by_groups(schedule, shape.groups(), 0, tuning);
}

Cost cost(const Load& load, const Tuning& tuning) {
  return reduce_by_groups_cost(load.groups(), tuning, load.bytes) +
         broadcast_by_groups_cost(load.groups(), tuning, load.bytes);
}

}  // namespace

extern const Algorithm allreduce_tree{Operation::allreduce, "tree", build, cost, Knob::radices};

}  // namespace xorcube
