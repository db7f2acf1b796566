// Halving and doubling (Rabenseifner): reduce the vector into pieces, then spread the pieces to
// all.
//
// Any p. 2⌈log_k p⌉ rounds and 2m bytes; up to twice the bytes just above a power of two.
#include "collectives/phases/halving.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  Halving halving{schedule, shape.groups(), tuning, Window{schedule.output()}};
  halving.allgather(halving.reduce());
}

Cost cost(const Load& load, const Tuning& tuning) {
  return Halving::reduce_cost(load, tuning, load.bytes) +
         Halving::allgather_cost(load, tuning, load.bytes);
}

}  // namespace

extern const Algorithm allreduce_halving_doubling{.operation = Operation::allreduce,
                                                  .name = "halving-doubling",
                                                  .build = build,
                                                  .cost = cost,
                                                  .cube_edges = true,
                                                  .one_port = true};

extern const Algorithm allreduce_radix_halving_doubling{
    Operation::allreduce, "radix-halving-doubling", build, cost, Knob::radices};

}  // namespace xorcube
