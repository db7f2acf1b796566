// Blocks climb the binomial or k-nomial tree to the root, or come down it.
//
// Any p. ⌈log_k p⌉ rounds, and (p − 1)m bytes at the root, for blocks of m.
#include "collectives/phases/tree.hpp"

namespace xorcube {
namespace {

std::optional<Slice> on_root(const Builder& schedule, const Shape& shape, Slice all) {
  return schedule.rank() == shape.root() ? std::optional{all} : std::nullopt;
}

void gather(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  gather_up_tree(schedule, shape.placement->everyone(schedule.rank()), shape.root(),
                 tuning.inner_radix, shape.blocks, schedule.input(),
                 on_root(schedule, shape, schedule.output()));
}

void scatter(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  scatter_down_tree(schedule, shape.placement->everyone(schedule.rank()), shape.root(),
                    tuning.inner_radix, shape.blocks, schedule.output(),
                    on_root(schedule, shape, schedule.input()));
}

Cost cost(const Load& load, const Tuning& tuning) {
  return blocks_on_tree_cost(load.placement->flat(), tuning.inner_radix, load.bytes) +
         Cost{.copied = load.bytes, .scratch = load.all_blocks()};
}

constexpr Algorithm binomial(Operation operation, decltype(Algorithm::build) build) {
  return {.operation = operation,
          .name = "binomial",
          .build = build,
          .cost = cost,
          .cube_edges = true,
          .one_port = true};
}

}  // namespace

extern const Algorithm gather_binomial = binomial(Operation::gather, gather);
extern const Algorithm scatter_binomial = binomial(Operation::scatter, scatter);
extern const Algorithm gather_knomial{Operation::gather, "k-nomial", gather, cost,
                                      Knob::flat_radix};
extern const Algorithm scatter_knomial{Operation::scatter, "k-nomial", scatter, cost,
                                       Knob::flat_radix};

}  // namespace xorcube
