// Recursive doubling: partners swap subtotals across one dimension after another, so that each
// sub-cube's total is on all of its members. With a radix k above 2 (recursive multiplying), k
// sub-cubes merge in a round. Only the leader of each group takes part between nodes.
//
// Any p. ⌈log_k p⌉ rounds of k − 1 messages of m bytes; up to twice the messages off a power of
// two.
#include "collectives/phases/stages.hpp"
#include "collectives/phases/tree.hpp"

namespace xorcube {
namespace {

void double_up(Builder& schedule, const Team& team, int radix, Slice value) {
  const Padding padding{team.size};
  const std::vector<int> roles = padding.roles(team.me);
  std::vector<std::optional<Slice>> held(roles.size());
  held[0] = value;

  for (const Stage& stage : stages(1, team.size, radix)) {
    // A missing member relays, but it needs no final result.
    const auto needs_result = [&](int member) {
      return member < team.size || stage.span() < team.size;
    };
    schedule.next_round();
    for (std::size_t i = 0; i < roles.size(); ++i) {
      std::vector<Slice> operands;
      for (int digit = 0; digit < stage.radix; ++digit) {
        const int partner = stage.partner(roles[i], digit);
        const int peer = team.rank_of(padding.player(partner));
        if (held[i] && partner != roles[i] && needs_result(partner)) schedule.send(peer, *held[i]);
        if (!needs_result(roles[i]) || stage.first(roles[i], digit) >= team.size) continue;
        operands.push_back(partner == roles[i] ? *held[i] : schedule.receive(peer, value.count));
      }
      if (operands.empty()) continue;
      if (i == 0) {
        held[i] = schedule.output();
      } else if (!held[i]) {
        held[i] = schedule.scratch(value.count);
      }
      schedule.fold(operands, held[i]);
    }
  }
  schedule.copy(schedule.output(), *held[0]);
}

Cost double_up_cost(const Tier& tier, int radix, double bytes) {
  Cost cost;
  for (const Stage& stage : stages(1, tier.size, radix)) {
    const int others = std::min(stage.radix, ceil_div(tier.size, stage.stride)) - 1;
    const int roles = Padding{tier.size}.busiest(std::min(stage.span(), Padding{tier.size}.half()));
    const bool relays = stage.stride > 1 || stage.span() < tier.size;
    cost.exchange(tier.edge(stage.span() / 2), bytes, relays ? roles * others : others);
    cost.combined += others * bytes;
    cost.scratch = std::max(cost.scratch, roles * others * bytes);
  }
  if (!is_power_of_two(tier.size)) cost.scratch += bytes;
  return cost;
}

void build(Builder& schedule, const Shape& shape, const Tuning& tuning) {
  const Groups& groups = shape.groups();
  const Team group = groups.within(schedule.rank());
  if (groups.count() == 1) return double_up(schedule, group, tuning.inner_radix, schedule.input());

  const auto subtotal =
      reduce_up_tree(schedule, group, 0, tuning.inner_radix, schedule.input(), schedule.output());
  if (subtotal) double_up(schedule, groups.across(schedule.rank()), tuning.outer_radix, *subtotal);
  broadcast_down_tree(schedule, group, 0, tuning.inner_radix, schedule.output());
}

Cost cost(const Load& load, const Tuning& tuning) {
  const Groups& groups = load.groups();
  if (groups.count() == 1) return double_up_cost(groups.inner(), tuning.inner_radix, load.bytes);
  return reduce_up_tree_cost(groups.inner(), tuning.inner_radix, load.bytes) +
         double_up_cost(groups.outer(), tuning.outer_radix, load.bytes) +
         broadcast_down_tree_cost(groups.inner(), tuning.inner_radix, load.bytes);
}

}  // namespace

extern const Algorithm allreduce_recursive_doubling{.operation = Operation::allreduce,
                                                    .name = "recursive-doubling",
                                                    .build = build,
                                                    .cost = cost,
                                                    .cube_edges = true,
                                                    .one_port = true};

extern const Algorithm allreduce_recursive_multiplying{
    Operation::allreduce, "recursive-multiplying", build, cost, Knob::radices};

}  // namespace xorcube
