// Each rank reduces one slice of the vector and sends it to the root.
//
// Any p. 2(p − 1) messages and 2m(p − 1)/p bytes.
#include "collectives/phases/pairwise.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  const Blocks slices = Blocks::dividing(shape.count, shape.size());
  std::optional<Slice> home;
  if (schedule.rank() == shape.root()) home = schedule.output().part(slices[shape.root()]);
  const Slice own = reduce_own_block(schedule, shape, tuning.window, slices, home);
  gather_directly(schedule, shape.size(), shape.root(), tuning.window, slices, own,
                  schedule.output());
}

Cost cost(const Load& load, const Tuning& tuning) {
  const double slice = load.piece(load.bytes, load.size());
  return reduce_own_block_cost(load, tuning.window, slice) +
         meet_root_cost(load.placement->flat(), tuning.window, slice);
}

}  // namespace

extern const Algorithm reduce_pairwise{Operation::reduce, "pairwise", build, cost, Knob::window};

}  // namespace xorcube
