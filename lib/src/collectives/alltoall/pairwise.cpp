// Every rank sends each block straight to its destination. With uneven counts, empty blocks are not
// sent, and the window is fixed because no rank knows what the others send.
//
// Any p. p − 1 messages of one block, which is optimal in bytes.
#include "collectives/phases/pairwise.hpp"

namespace xorcube {
namespace {

constexpr int uneven_window = 64;

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  const int rank = schedule.rank();
  meet_pairwise(schedule, shape.placement->everyone(rank), tuning.window, [&](int to, int from) {
    schedule.send(to, schedule.input().part(shape.blocks[to]));
    schedule.receive(from, schedule.output().part(shape.blocks[from]));
  });
  schedule.copy(schedule.output().part(shape.blocks[rank]),
                schedule.input().part(shape.blocks[rank]));
}

/// The lists of the shape have one message for each rank.
void build_uneven(Builder& schedule, const Shape& shape, const Tuning& /*tuning*/) {
  const auto meet = [&](int to, int from) {
    const Message& out = shape.sends[to];
    const Message& in = shape.receives[from];
    if (out.count != 0) schedule.send(to, schedule.input().part({out.offset, out.count}));
    if (in.count != 0) schedule.receive(from, schedule.output().part({in.offset, in.count}));
  };
  meet_pairwise(schedule, shape.placement->everyone(schedule.rank()), uneven_window, meet);
  meet(schedule.rank(), schedule.rank());
}

Cost cost(const Load& load, const Tuning& tuning) {
  const int window = load.operation == Operation::alltoall ? tuning.window : uneven_window;
  return pairwise_cost(load.placement->flat(), window, load.bytes) + Cost{.copied = load.bytes};
}

}  // namespace

extern const Algorithm alltoall_pairwise{Operation::alltoall, "pairwise", build, cost,
                                         Knob::window};
extern const Algorithm alltoallv_pairwise{Operation::alltoallv, "pairwise", build_uneven, cost};

}  // namespace xorcube
