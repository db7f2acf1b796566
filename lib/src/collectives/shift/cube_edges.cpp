// The recursive cyclic shift: shift both halves of the cube by k, then swap across the top
// dimension whatever ended in the wrong half. Unrolled, that is one round per dimension, from the
// lowest.
//
// p must be a power of two. At most log2 p rounds of m bytes, on cube edges only.
#include "collectives/algorithm.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& /*tuning*/) {
  const int rank = schedule.rank();
  Slice held = schedule.input();
  for (int half = 1; half < shape.size(); half *= 2) {
    const bool wrapped_in_half = rank % half < shape.argument % half;
    const bool crosses_anyway = (shape.argument & half) != 0;
    if (wrapped_in_half == crosses_anyway) continue;
    schedule.next_round();
    schedule.send(rank ^ half, held);
    held = schedule.output();
    schedule.receive(rank ^ half, held);
  }
  schedule.copy(schedule.output(), held);
}

Cost cost(const Load& load, const Tuning& /*tuning*/) {
  const int distance = load.shift_distance();
  Cost total{.copied = distance == 0 ? load.bytes : 0, .scratch = load.bytes};
  for (int half = 1; half < load.size(); half *= 2) {
    if (distance % (2 * half) == 0) continue;
    total.exchange(load.placement->flat().edge(half), load.bytes);
  }
  return total;
}

}  // namespace

extern const Algorithm shift_cube_edges{.operation = Operation::shift,
                                        .name = "cube-edges",
                                        .build = build,
                                        .cost = cost,
                                        .needs_power_of_two = true,
                                        .cube_edges = true,
                                        .one_port = true};

}  // namespace xorcube
