// Reduce the vector into pieces by halving, then gather the pieces (Rabenseifner).
//
// Any p. 2⌈log_k p⌉ rounds and 2m bytes; m more for a root that owns no piece.
#include "collectives/phases/halving.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  std::optional<Window> home;
  if (schedule.rank() == shape.root()) home = Window{schedule.output()};
  Halving halving{schedule, shape.groups(), tuning, home};
  halving.gather(halving.reduce(), shape.root());
}

Cost cost(const Load& load, const Tuning& tuning) {
  return Halving::reduce_cost(load, tuning, load.bytes) +
         Halving::gather_cost(load, tuning, load.bytes);
}

}  // namespace

extern const Algorithm reduce_halving_gather{Operation::reduce, "halving-gather", build, cost,
                                             Knob::radices};

}  // namespace xorcube
