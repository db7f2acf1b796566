// Every rank sends its block straight to every other.
//
// Any p. p − 1 messages of one block, in as little as one round.
#include "collectives/phases/pairwise.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  allgather_directly(schedule, shape.placement->everyone(schedule.rank()), tuning.window,
                     shape.blocks, schedule.input(), schedule.output());
}

Cost cost(const Load& load, const Tuning& tuning) {
  return pairwise_cost(load.placement->flat(), tuning.window, load.largest_block) +
         Cost{.copied = load.largest_block};
}

}  // namespace

extern const Algorithm allgather_pairwise{Operation::allgather, "pairwise", build, cost,
                                          Knob::window};

}  // namespace xorcube
