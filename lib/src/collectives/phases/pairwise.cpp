#include "collectives/phases/pairwise.hpp"

#include <span>

namespace xorcube {

Cost pairwise_cost(const Tier& tier, int window, double block_bytes) {
  Cost cost;
  if (tier.size == 1) return cost;
  const int rounds = ceil_div(tier.size - 1, window);
  cost.exchange(tier.farthest(), block_bytes, (tier.size - 1.0) / rounds, rounds);
  return cost;
}

std::vector<Slice> transpose(Builder& schedule, const Team& team, int window, const Blocks& blocks,
                             Slice value) {
  std::vector<Slice> versions(team.size, value.part(blocks[team.me]));
  meet_pairwise(schedule, team, window, [&](int to, int from) {
    versions[from] = schedule.scratch(versions[from].count);
    schedule.send(team.rank_of(to), value.part(blocks[to]));
    schedule.receive(team.rank_of(from), versions[from]);
  });
  return versions;
}

Slice reduce_own_block(Builder& schedule, const Shape& shape, int window, const Blocks& blocks,
                       std::optional<Slice> out) {
  const std::vector<Slice> operands = transpose(
      schedule, shape.placement->everyone(schedule.rank()), window, blocks, schedule.input());
  const Groups& runs = shape.placement->runs();
  if (runs.count() == 1) return schedule.fold(operands, out);

  std::vector<Slice> subtotals;
  subtotals.reserve(runs.count());
  for (int run = 0; run < runs.count(); ++run) {
    subtotals.push_back(
        schedule.fold(std::span{operands}.subspan(runs.member(run, 0), runs.size_of(run))));
  }
  return schedule.fold(subtotals, out);
}

Cost reduce_own_block_cost(const Load& load, int window, double block_bytes) {
  Cost cost = pairwise_cost(load.placement->flat(), window, block_bytes);
  cost.combined = cost.scratch = (load.size() - 1) * block_bytes;
  return cost;
}

void allgather_directly(Builder& schedule, const Team& team, int window, const Blocks& blocks,
                        Slice block, Slice all) {
  meet_pairwise(schedule, team, window, [&](int to, int from) {
    schedule.send(team.rank_of(to), block);
    schedule.receive(team.rank_of(from), all.part(blocks[from]));
  });
  schedule.copy(all.part(blocks[team.me]), block);
}

Cost meet_root_cost(const Tier& tier, int window, double block_bytes) {
  Cost cost = pairwise_cost(tier, window, block_bytes);
  for (Traffic& traffic : cost.traffic) {
    traffic.edge = traffic.edge.alone().sparse();
    traffic.both_ways = false;
  }
  return cost;
}

void gather_directly(Builder& schedule, int size, int root, int window, const Blocks& blocks,
                     Slice block, Slice all) {
  const bool is_root = schedule.rank() == root;
  if (is_root) schedule.copy(all.part(blocks[root]), block);
  meet_root(schedule, size, root, window, [&](int member) {
    if (is_root) {
      schedule.receive(member, all.part(blocks[member]));
    } else {
      schedule.send(root, block);
    }
  });
}

}  // namespace xorcube
