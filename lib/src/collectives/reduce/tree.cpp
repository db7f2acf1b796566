// The ascending sum: in dimension j, half of the ranks still at work hand their subtotal across and
// are done. With a radix k above 2, a rank takes k − 1 subtotals in a round.
//
// Any p. ⌈log_k p⌉ rounds of up to k − 1 messages of m bytes.
#include "collectives/phases/tree.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  std::optional<Slice> home;
  if (schedule.rank() == shape.root()) home = schedule.output();
  const auto total = reduce_by_groups(schedule, shape.groups(), shape.root(), tuning, home);
  if (total) schedule.copy(schedule.output(), *total);
}

Cost cost(const Load& load, const Tuning& tuning) {
  return reduce_by_groups_cost(load.groups(), tuning, load.bytes) +
         Cost{.scratch = load.size() > 2 ? load.bytes : 0};
}

}  // namespace

extern const Algorithm reduce_binomial{.operation = Operation::reduce,
                                       .name = "binomial",
                                       .build = build,
                                       .cost = cost,
                                       .cube_edges = true,
                                       .one_port = true};

extern const Algorithm reduce_knomial{Operation::reduce, "k-nomial", build, cost, Knob::radices};

}  // namespace xorcube
