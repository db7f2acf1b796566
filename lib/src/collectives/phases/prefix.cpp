#include "collectives/phases/prefix.hpp"

#include "collectives/phases/tree.hpp"

namespace xorcube {
namespace {

Prefix prefix_of(const Job& job) {
  return job.operation == Operation::scan ? Prefix::inclusive : Prefix::exclusive;
}

/// With one run, or with one rank in each, there is only one level.
bool is_flat(const Job& job) {
  const int runs = job.placement->runs().count();
  return runs == 1 || runs == job.size();
}

std::optional<Slice> prefix_by_runs(const PrefixMethod& method, Builder& schedule,
                                    const Shape& shape, const Tuning& tuning, Slice out) {
  const Groups& runs = shape.placement->runs();
  const Team run = runs.within(schedule.rank());
  const int last = run.size - 1;
  schedule.copy(out,
                *method.build(schedule, run, Prefix::inclusive, tuning, schedule.input(), out));

  const Team lasts{runs.count(), runs.group_of(schedule.rank()),
                   [&](int group) { return runs.member(group, runs.size_of(group) - 1); }};
  const Slice before_run = schedule.scratch(shape.count);
  if (run.me == last) {
    const auto found = method.build(schedule, lasts, Prefix::exclusive, tuning, out, before_run);
    if (found) schedule.copy(before_run, *found);
  }
  if (lasts.me > 0) broadcast_down_tree(schedule, run, last, 2, before_run);

  const auto in_run =
      prefix_of(shape) == Prefix::inclusive ? out : pass_to_next(schedule, run, out);
  if (lasts.me == 0) return in_run;
  return in_run ? schedule.combine(out, before_run, *in_run) : before_run;
}

}  // namespace

void build_prefixes(const PrefixMethod& method, Builder& schedule, const Shape& shape,
                    const Tuning& tuning) {
  const bool takes_init = prefix_of(shape) == Prefix::exclusive && shape.has_init;
  const bool has_result =
      prefix_of(shape) == Prefix::inclusive || takes_init || schedule.rank() > 0;
  const Slice out = has_result ? schedule.output() : schedule.scratch(shape.count);
  const auto prefix = is_flat(shape)
                          ? method.build(schedule, shape.placement->everyone(schedule.rank()),
                                         prefix_of(shape), tuning, schedule.input(), out)
                          : prefix_by_runs(method, schedule, shape, tuning, out);
  const Slice init{Buffer::init, 0, shape.count};
  if (!takes_init) {
    if (prefix) schedule.copy(out, *prefix);
  } else if (prefix) {
    schedule.combine(out, init, *prefix);
  } else {
    schedule.copy(out, init);
  }
}

Cost prefixes_cost(const PrefixMethod& method, const Load& load, const Tuning& tuning) {
  const Groups& runs = load.placement->runs();
  const bool exclusive = prefix_of(load) == Prefix::exclusive;
  Cost cost{.combined = exclusive ? load.bytes : 0};
  if (is_flat(load))
    return cost + method.cost(load, load.placement->flat(), prefix_of(load), tuning);

  cost += method.cost(load, runs.inner(), Prefix::inclusive, tuning);
  cost += method.cost(load, runs.outer(), Prefix::exclusive, tuning);
  cost += broadcast_down_tree_cost(runs.inner(), 2, load.bytes);
  if (exclusive) cost.exchange(runs.inner().farthest(), load.bytes);
  return cost + Cost{.combined = load.bytes, .scratch = 2 * load.bytes};
}

std::optional<Slice> pass_to_next(Builder& schedule, const Team& team, Slice inclusive) {
  schedule.next_round();
  if (team.me + 1 < team.size) schedule.send(team.rank_of(team.me + 1), inclusive);
  if (team.me == 0) return std::nullopt;
  return schedule.receive(team.rank_of(team.me - 1), inclusive.count);
}

}  // namespace xorcube
