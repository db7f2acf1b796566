#include "collectives/phases/tree.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "collectives/phases/by_groups.hpp"
#include "collectives/phases/stages.hpp"

namespace xorcube {
namespace {

/// Members first…last−1, and the one that speaks for them.
struct Subtree {
  int speaker;
  int first;
  int last;
};

/// A stage at which some subtrees join into `whole`.
struct Junction {
  Subtree whole;
  std::vector<Subtree> parts;
};

/// The speaker has the root's low bits as far as the sub-cube has such a member, so that it speaks
/// for one of the parts too.
Subtree subtree(int first, int span, int size, int root) {
  int speaker = first;
  for (int bit = span / 2; bit > 0; bit /= 2) {
    if ((root & bit) != 0 && speaker + bit < size) speaker += bit;
  }
  return {speaker, first, std::min(first + span, size)};
}

/// From the leaves up, the junctions at which this member speaks for a part.
std::vector<Junction> junctions(const Team& team, int root, int radix) {
  std::vector<Junction> path;
  for (const Stage& stage : stages(1, team.size, radix)) {
    Junction junction{subtree(stage.first(team.me, 0), stage.span(), team.size, root), {}};
    for (int first = junction.whole.first; first < junction.whole.last; first += stage.stride) {
      junction.parts.push_back(subtree(first, stage.stride, team.size, root));
    }
    if (junction.parts.size() == 1) continue;
    path.push_back(std::move(junction));
    if (path.back().whole.speaker != team.me) break;
  }
  return path;
}

Range blocks_of(const Subtree& subtree, const Blocks& blocks) {
  return blocks.between(subtree.first, subtree.last);
}

/// Where this member keeps the blocks of the largest subtree that it speaks for.
Window relay_space(Builder& schedule, const Team& team, const std::vector<Junction>& path,
                   const Blocks& blocks, Slice block, std::optional<Slice> home) {
  if (home) return {*home};
  for (const Junction& junction : std::views::reverse(path)) {
    if (junction.whole.speaker != team.me) continue;
    const Range range = blocks_of(junction.whole, blocks);
    return {schedule.scratch(range.count), range.offset};
  }
  return {block, blocks[team.me].offset};
}

/// Calls `add(edge, children, stride)` for each stage of the root.
template <class Add>
void for_each_level(const Tier& tier, int radix, Add add) {
  for (const Stage& stage : stages(1, tier.size, radix)) {
    const int children = std::min(stage.radix, ceil_div(tier.size, stage.stride)) - 1;
    add(tier.edge(stage.span() / 2, 1.0 / stage.span()).sparse(), children, stage.stride);
  }
}

}  // namespace

std::optional<Slice> reduce_up_tree(Builder& schedule, const Team& team, int root, int radix,
                                    Slice value, std::optional<Slice> home) {
  for (const auto& [whole, parts] : junctions(team, root, radix)) {
    schedule.next_round();
    if (whole.speaker != team.me) {
      schedule.send(team.rank_of(whole.speaker), value);
      return std::nullopt;
    }
    std::vector<Slice> operands;
    operands.reserve(parts.size());
    for (const Subtree& part : parts) {
      operands.push_back(part.speaker == team.me
                             ? value
                             : schedule.receive(team.rank_of(part.speaker), value.count));
    }
    if (!home) home = value.buffer == Buffer::scratch ? value : schedule.scratch(value.count);
    value = schedule.fold(operands, home);
  }
  return value;
}

Cost reduce_up_tree_cost(const Tier& tier, int radix, double bytes) {
  Cost cost;
  for_each_level(tier, radix, [&](Edge edge, int children, int /*stride*/) {
    cost.one_way(edge, bytes, children);
    cost.combined += children * bytes;
  });
  cost.scratch = (std::min(radix, tier.size) - 1) * bytes;
  return cost;
}

void broadcast_down_tree(Builder& schedule, const Team& team, int root, int radix, Slice data) {
  const std::vector<Junction> path = junctions(team, root, radix);
  for (const Junction& junction : std::views::reverse(path)) {
    schedule.next_round();
    if (junction.whole.speaker != team.me) {
      schedule.receive(team.rank_of(junction.whole.speaker), data);
      continue;
    }
    for (const Subtree& part : junction.parts) {
      if (part.speaker != team.me) schedule.send(team.rank_of(part.speaker), data);
    }
  }
}

Cost broadcast_down_tree_cost(const Tier& tier, int radix, double bytes) {
  Cost cost{reduce_up_tree_cost(tier, radix, bytes).traffic};
  // A send returns once MPI has buffered it, so those to the lower levels follow on its heels.
  double below = 0;
  for (Traffic& level : cost.traffic) {
    level.overlapping = below;
    if (level.edge.link == LinkClass::network) below += level.messages;
  }
  return cost;
}

void gather_up_tree(Builder& schedule, const Team& team, int root, int radix, const Blocks& blocks,
                    Slice block, std::optional<Slice> home) {
  const std::vector<Junction> path = junctions(team, root, radix);
  const Window space = relay_space(schedule, team, path, blocks, block, home);
  schedule.copy(space[blocks[team.me]], block);
  for (const auto& [whole, parts] : path) {
    schedule.next_round();
    for (const Subtree& part : parts) {
      if (whole.speaker == team.me && part.speaker != team.me) {
        schedule.receive(team.rank_of(part.speaker), space[blocks_of(part, blocks)]);
      } else if (whole.speaker != team.me && part.speaker == team.me) {
        schedule.send(team.rank_of(whole.speaker), space[blocks_of(part, blocks)]);
      }
    }
  }
}

void scatter_down_tree(Builder& schedule, const Team& team, int root, int radix,
                       const Blocks& blocks, Slice block, std::optional<Slice> home) {
  const std::vector<Junction> path = junctions(team, root, radix);
  const Window space = relay_space(schedule, team, path, blocks, block, home);
  for (const Junction& junction : std::views::reverse(path)) {
    schedule.next_round();
    const int speaker = junction.whole.speaker;
    for (const Subtree& part : junction.parts) {
      if (speaker == team.me && part.speaker != team.me) {
        schedule.send(team.rank_of(part.speaker), space[blocks_of(part, blocks)]);
      } else if (speaker != team.me && part.speaker == team.me) {
        schedule.receive(team.rank_of(speaker), space[blocks_of(part, blocks)]);
      }
    }
  }
  schedule.copy(block, space[blocks[team.me]]);
}

Cost blocks_on_tree_cost(const Tier& tier, int radix, double block_bytes) {
  Cost cost;
  for_each_level(tier, radix, [&](Edge edge, int children, int stride) {
    const int blocks = std::min(children * stride, tier.size - stride);
    cost.one_way(edge, block_bytes * blocks / children, children);
  });
  return cost;
}

std::optional<Slice> reduce_by_groups(Builder& schedule, const Groups& groups, int root,
                                      const Tuning& tuning, std::optional<Slice> home) {
  const int rank = schedule.rank();
  const auto subtotal =
      reduce_up_tree(schedule, groups.within(rank), groups.leader_position(rank, root),
                     tuning.inner_radix, schedule.input(), home);
  if (!subtotal) return std::nullopt;
  return reduce_up_tree(schedule, groups.leaders(rank, root), groups.group_of(root),
                        tuning.outer_radix, *subtotal, home);
}

Cost reduce_by_groups_cost(const Groups& groups, const Tuning& tuning, double bytes) {
  return reduce_up_tree_cost(groups.inner(), tuning.inner_radix, bytes) +
         reduce_up_tree_cost(groups.outer(), tuning.outer_radix, bytes);
}

void broadcast_by_groups(Builder& schedule, const Groups& groups, int root, const Tuning& tuning) {
  spread_by_groups(schedule, groups, root, tuning,
                   [](Builder& own, const Team& team, int from, int radix) {
                     broadcast_down_tree(own, team, from, radix, own.output());
                   });
}

Cost broadcast_by_groups_cost(const Groups& groups, const Tuning& tuning, double bytes) {
  return broadcast_down_tree_cost(groups.outer(), tuning.outer_radix, bytes) +
         broadcast_down_tree_cost(groups.inner(), tuning.inner_radix, bytes);
}

}  // namespace xorcube
