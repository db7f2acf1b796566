// Every rank sends straight to its destination.
//
// Any p. One round of m bytes.
#include "collectives/algorithm.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& /*tuning*/) {
  const Team ring = shape.placement->everyone(schedule.rank());
  schedule.send(ring.after(shape.argument), schedule.input());
  schedule.receive(ring.after(-shape.argument), schedule.output());
}

Cost cost(const Load& load, const Tuning& /*tuning*/) {
  if (load.shift_distance() == 0) return {.copied = load.bytes, .scratch = load.bytes};
  Cost total{.scratch = load.bytes};
  total.exchange(load.placement->flat().rotation(load.shift_distance()), load.bytes);
  return total;
}

}  // namespace

extern const Algorithm shift_direct{.operation = Operation::shift,
                                    .name = "direct",
                                    .build = build,
                                    .cost = cost,
                                    .one_port = true};

}  // namespace xorcube
