// Every rank sends each block straight to the rank that reduces it.
//
// Any p. p − 1 messages of one block, which is optimal in bytes.
#include "collectives/phases/pairwise.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  reduce_own_block(schedule, shape, tuning.window, shape.blocks, schedule.output());
}

Cost cost(const Load& load, const Tuning& tuning) {
  return reduce_own_block_cost(load, tuning.window, load.largest_block);
}

}  // namespace

extern const Algorithm reduce_scatter_pairwise{Operation::reduce_scatter, "pairwise", build, cost,
                                               Knob::window};

}  // namespace xorcube
