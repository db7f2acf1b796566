// Each rank reduces one slice of the vector and sends it to all.
//
// Any p. 2(p − 1) messages and 2m(p − 1)/p bytes, which is optimal.
#include "collectives/phases/pairwise.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  const Blocks slices = Blocks::dividing(shape.count, shape.size());
  const Slice own = schedule.output().part(slices[schedule.rank()]);
  reduce_own_block(schedule, shape, tuning.window, slices, own);
  allgather_directly(schedule, shape.placement->everyone(schedule.rank()), tuning.window, slices,
                     own, schedule.output());
}

Cost cost(const Load& load, const Tuning& tuning) {
  const double slice = load.piece(load.bytes, load.size());
  return reduce_own_block_cost(load, tuning.window, slice) +
         pairwise_cost(load.placement->flat(), tuning.window, slice);
}

}  // namespace

extern const Algorithm allreduce_pairwise{Operation::allreduce, "pairwise", build, cost,
                                          Knob::window};

}  // namespace xorcube
