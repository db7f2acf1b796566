// Every block goes straight between its rank and the root.
//
// Any p. p − 1 messages at the root; no block travels twice, and none needs scratch.
#include "collectives/phases/pairwise.hpp"

namespace xorcube {
namespace {

void gather(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  gather_directly(schedule, shape.size(), shape.root(), tuning.window, shape.blocks,
                  schedule.input(), schedule.output());
}

void scatter(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  const bool is_root = schedule.rank() == shape.root();
  meet_root(schedule, shape.size(), shape.root(), tuning.window, [&](int member) {
    if (is_root) {
      schedule.send(member, schedule.input().part(shape.blocks[member]));
    } else {
      schedule.receive(shape.root(), schedule.output());
    }
  });
  if (is_root) schedule.copy(schedule.output(), schedule.input().part(shape.blocks[shape.root()]));
}

Cost cost(const Load& load, const Tuning& tuning) {
  return meet_root_cost(load.placement->flat(), tuning.window, load.bytes) +
         Cost{.copied = load.bytes};
}

}  // namespace

extern const Algorithm gather_direct{Operation::gather, "direct", gather, cost, Knob::window};
extern const Algorithm scatter_direct{Operation::scatter, "direct", scatter, cost, Knob::window};

}  // namespace xorcube
