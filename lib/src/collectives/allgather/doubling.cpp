// What a rank holds doubles in every round. Where there are several runs, each gathers on its first
// rank, those double among themselves, and each broadcasts: a node's link carries a block only
// once.
//
// Any p. ⌈log2 p⌉ rounds and (p − 1)m bytes, for blocks of m: optimal in both.
#include "collectives/phases/doubling.hpp"

#include "collectives/phases/tree.hpp"

namespace xorcube {
namespace {

void build(Builder& schedule, const Shape& shape, const Tuning& /*tuning*/) {
  const Groups& runs = shape.placement->runs();
  const Team run = runs.within(schedule.rank());
  const Slice all = schedule.output();
  const Slice own = schedule.copy(all.part(shape.blocks[schedule.rank()]), schedule.input());
  if (runs.count() == 1) return allgather_by_doubling(schedule, run, shape.blocks, all);

  const Blocks of_run{[&](int member) { return shape.blocks.offset_of(run.rank_of(0) + member); }};
  const Blocks of_runs{[&](int group) {
    return shape.blocks.offset_of(group < runs.count() ? runs.member(group, 0) : shape.size());
  }};
  gather_up_tree(schedule, run, 0, 2, of_run, own, all);
  if (run.me == 0) allgather_by_doubling(schedule, runs.across(schedule.rank()), of_runs, all);
  broadcast_down_tree(schedule, run, 0, 2, all);
}

Cost cost(const Load& load, const Tuning& /*tuning*/) {
  const Groups& runs = load.placement->runs();
  const Cost own{.copied = load.largest_block};
  if (runs.count() == 1) return own + allgather_by_doubling_cost(runs.inner(), load.bytes);
  return own + blocks_on_tree_cost(runs.inner(), 2, load.bytes) +
         allgather_by_doubling_cost(runs.outer(), load.all_blocks() / runs.count()) +
         broadcast_down_tree_cost(runs.inner(), 2, load.all_blocks());
}

}  // namespace

extern const Algorithm allgather_doubling{.operation = Operation::allgather,
                                          .name = "doubling",
                                          .build = build,
                                          .cost = cost,
                                          .cube_edges = true,
                                          .one_port = true};

}  // namespace xorcube
