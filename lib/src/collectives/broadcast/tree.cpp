// The ascending sum in reverse: from the top dimension down, every rank that has the data sends it
// across. With a radix k above 2, it sends to k − 1 ranks in a round.
//
// Any p. ⌈log_k p⌉ rounds of up to k − 1 messages of m bytes.
#include "collectives/phases/tree.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  broadcast_by_groups(schedule, shape.placement->nodes(), shape.root(), tuning);
}

Cost cost(const Load& load, const Tuning& tuning) {
  return broadcast_by_groups_cost(load.placement->nodes(), tuning, load.bytes);
}

}  // namespace

extern const Algorithm broadcast_binomial{.operation = Operation::broadcast,
                                          .name = "binomial",
                                          .build = build,
                                          .cost = cost,
                                          .cube_edges = true,
                                          .one_port = true};

extern const Algorithm broadcast_knomial{Operation::broadcast, "k-nomial", build, cost,
                                         Knob::radices};

}  // namespace xorcube
