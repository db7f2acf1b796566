#include "collectives/phases/halving.hpp"

#include <algorithm>
#include <vector>

#include "collectives/phases/stages.hpp"

namespace xorcube {
namespace {

std::vector<Stage> descending_stages(int from, int to, int radix) {
  std::vector<Stage> list = stages(to, from, radix);
  std::ranges::reverse(list);
  return list;
}

int lanes_of(const Groups& groups) { return floor_power_of_two(groups.smallest()); }

/// The traffic of halving `bytes` on a team, which is also that of doubling them again.
Cost butterfly_cost(const Load& load, const Tier& tier, int radix, double bytes) {
  Cost cost;
  const int owners = floor_power_of_two(tier.size);
  for (const Stage& stage : stages(1, owners, radix)) {
    const double piece = load.piece(bytes, stage.span());
    const int roles = Padding{tier.size}.busiest(stage.span());
    cost.exchange(tier.edge(stage.span() / 2), piece, roles * (stage.radix - 1));
    cost.combined += (stage.radix - 1) * piece;
  }
  if (owners > 1) {
    // A role's pieces and messages fill the vector at most. With radix 2, the first message lands
    // where its result goes.
    const int widest = std::min(radix, owners);
    const double per_role = widest == 2 ? load.piece(bytes, 2) + load.piece(bytes, 4)
                                        : widest * load.piece(bytes, widest);
    cost.scratch = (owners == tier.size && !tier.ragged ? 1 : 2) * per_role;
  }
  if (owners < tier.size) {
    cost.one_way(tier.edge(owners, 0.5), load.piece(bytes, owners));
    cost.combined += load.piece(bytes, owners);
  }
  return cost;
}

/// The traffic of joining `from` pieces of `bytes` into `to`, or of the reverse.
Cost joining_cost(const Load& load, const Tier& tier, int radix, double bytes, int from, int to) {
  Cost cost;
  for (const Stage& stage : stages(to, from, radix)) {
    cost.one_way(tier.edge(stage.span() / 2, 1.0 * stage.stride / tier.size),
                 load.piece(bytes, stage.span()), stage.radix - 1);
  }
  if (from > to) cost.scratch = load.piece(bytes, to);
  return cost;
}

/// Of the steps that only groups larger than the smallest take.
Cost into_lanes_cost(const Load& load, const Tuning& tuning, double bytes) {
  const Groups& groups = load.groups();
  return joining_cost(load, groups.inner(), tuning.inner_radix, bytes,
                      floor_power_of_two(groups.inner().size), lanes_of(groups));
}

}  // namespace

Halving::Halving(Builder& schedule, const Groups& groups, const Tuning& tuning,
                 std::optional<Window> home)
    : schedule_{schedule},
      groups_{groups},
      home_{home},
      lanes_{lanes_of(groups)},
      outer_radix_{tuning.outer_radix},
      inner_{groups.within(schedule.rank()), tuning.inner_radix, {0, schedule.input().count}} {}

Range Halving::Level::piece(int member, int width) const {
  const Range part = Blocks::dividing(range.count, width)[reverse_bits(member, width)];
  return {range.offset + part.offset, part.count};
}

Halving::Level Halving::outer_level(int rank) const {
  return {groups_.across(rank), outer_radix_, inner_.piece(groups_.position_of(rank), lanes_)};
}

Range Halving::piece_of(int rank) const {
  if (groups_.position_of(rank) >= lanes_) return {};
  const Level lane = outer_level(rank);
  return lane.team.me < lane.owners() ? lane.piece(lane.team.me, lane.owners()) : Range{};
}

std::optional<Window> Halving::reduce() {
  auto piece = halve(inner_, Window{schedule_.input()});
  piece = collect(inner_, piece, inner_.owners(), lanes_, 0);
  return piece ? halve(outer_level(schedule_.rank()), *piece) : std::nullopt;
}

void Halving::allgather(std::optional<Window> piece) {
  if (piece) schedule_.copy((*home_)[piece->range()], piece->data);
  if (inner_.team.me < lanes_) {
    const Level lane = outer_level(schedule_.rank());
    spread(lane, lane.owners(), 1);
  }
  deal(inner_, lanes_, inner_.owners());
  spread(inner_, inner_.owners(), 1);
}

void Halving::gather(std::optional<Window> piece, int root) {
  // The pieces join on owners. A root that is not one gets the whole from its twin among them.
  const auto collect_at = [&](const Level& level, int owners, int target) {
    piece = collect(level, piece, owners, 1, target);
    if (target < owners) return;
    schedule_.next_round();
    if (level.team.me == target % owners) schedule_.send(level.team.rank_of(target), piece->data);
    piece.reset();
    if (level.team.me != target) return;
    piece = space_for(level.range);
    schedule_.receive(level.team.rank_of(target % owners), piece->data);
  };

  if (inner_.team.me < lanes_) {
    const Level lane = outer_level(schedule_.rank());
    collect_at(lane, lane.owners(), groups_.group_of(root));
  }
  if (groups_.group_of(schedule_.rank()) != groups_.group_of(root)) return;
  collect_at(inner_, lanes_, groups_.position_of(root));
  if (piece) schedule_.copy(home_->data, piece->data);
}

Window Halving::space_for(Range range, std::optional<Window> reusable) {
  if (home_ && home_->covers(range)) return {(*home_)[range], range.offset};
  if (reusable && reusable->data.buffer == Buffer::scratch) {
    return {(*reusable)[range], range.offset};
  }
  return {schedule_.scratch(range.count), range.offset};
}

std::optional<Window> Halving::halve(const Level& level, Window value) {
  const Team& team = level.team;
  const Padding padding{team.size};
  const std::vector<int> roles = padding.roles(team.me);
  std::vector<std::optional<Window>> held(roles.size());
  held[0] = value;

  for (const Stage& stage : stages(1, level.owners(), level.radix)) {
    schedule_.next_round();
    for (std::size_t i = 0; i < roles.size(); ++i) {
      const int role = roles[i];
      const Range kept = level.piece(role, stage.span());
      std::vector<Slice> operands;
      for (int digit = 0; digit < stage.radix; ++digit) {
        const int partner = stage.partner(role, digit);
        const int peer = team.rank_of(padding.player(partner));
        if (held[i] && partner != role) {
          schedule_.send(peer, (*held[i])[level.piece(partner, stage.span())]);
        }
        if (stage.first(role, digit) >= team.size) continue;
        operands.push_back(partner == role ? (*held[i])[kept]
                                           : schedule_.receive(peer, kept.count));
      }
      if (operands.empty()) continue;
      // Both roles keep the same range, and only the first may use the home for it.
      const Window result = i == 0    ? space_for(kept, held[0])
                            : held[i] ? Window{(*held[i])[kept], kept.offset}
                                      : Window{schedule_.scratch(kept.count), kept.offset};
      schedule_.fold(operands, result.data);
      held[i] = result;
    }
  }
  if (level.owners() == team.size) return held[0];

  // Each half of the padded cube now has its own total, in the same pieces.
  schedule_.next_round();
  if (team.me >= level.owners()) {
    schedule_.send(team.rank_of(team.me - level.owners()), held[0]->data);
    return std::nullopt;
  }
  const Slice upper = roles.size() == 2 ? held[1]->data
                                        : schedule_.receive(team.rank_of(team.me + level.owners()),
                                                            held[0]->data.count);
  schedule_.combine(held[0]->data, held[0]->data, upper);
  return held[0];
}

/// Doubles the pieces in `home`. The owners send for their twins too, and have all that those
/// would.
void Halving::spread(const Level& level, int from, int to) {
  const Team& team = level.team;
  const Padding padding{team.size};
  schedule_.next_round();
  const Slice own = (*home_)[level.piece(team.me, from)];
  if (team.me >= from) schedule_.receive(team.rank_of(team.me - from), own);
  if (team.me + from < team.size) schedule_.send(team.rank_of(team.me + from), own);

  for (const Stage& stage : descending_stages(from, to, level.radix)) {
    schedule_.next_round();
    for (const int role : padding.roles(team.me)) {
      for (int digit = 0; digit < stage.radix; ++digit) {
        const int partner = stage.partner(role, digit);
        if (partner == role) continue;
        if (partner < team.size) {
          schedule_.send(team.rank_of(partner), (*home_)[level.piece(role, stage.span())]);
        }
        if (role < team.size) {
          schedule_.receive(team.rank_of(padding.player(partner)),
                            (*home_)[level.piece(partner, stage.span())]);
        }
      }
    }
  }
}

/// Joins the pieces of the first `from` members into `to` larger ones, on the members whose higher
/// bits are those of `target`.
std::optional<Window> Halving::collect(const Level& level, std::optional<Window> piece, int from,
                                       int to, int target) {
  if (!piece || from == to) return piece;
  const Team& team = level.team;
  const std::vector<Stage> path = descending_stages(from, to, level.radix);
  const auto last = std::ranges::find_if(
      path, [&](const Stage& stage) { return stage.digit(team.me) != stage.digit(target); });

  Window space = *piece;
  if (last != path.begin()) {
    space = space_for(level.piece(team.me, (last - 1)->stride));
    schedule_.copy(space[piece->range()], piece->data);
  }
  for (auto stage = path.begin(); stage != last; ++stage) {
    schedule_.next_round();
    for (int digit = 0; digit < stage->radix; ++digit) {
      const int partner = stage->partner(team.me, digit);
      if (partner == team.me) continue;
      schedule_.receive(team.rank_of(partner), space[level.piece(partner, stage->span())]);
    }
  }
  if (last == path.end()) return space;
  schedule_.next_round();
  schedule_.send(team.rank_of(last->partner(team.me, last->digit(target))), space.data);
  return std::nullopt;
}

/// The reverse of `collect`, within `home`.
void Halving::deal(const Level& level, int from, int to) {
  const Team& team = level.team;
  for (const Stage& stage : stages(from, to, level.radix)) {
    schedule_.next_round();
    if (team.me < stage.stride) {
      for (int digit = 1; digit < stage.radix; ++digit) {
        const int partner = stage.partner(team.me, digit);
        schedule_.send(team.rank_of(partner), (*home_)[level.piece(partner, stage.span())]);
      }
    } else if (team.me < stage.span()) {
      schedule_.receive(team.rank_of(stage.partner(team.me, 0)),
                        (*home_)[level.piece(team.me, stage.span())]);
    }
  }
}

Cost Halving::reduce_cost(const Load& load, const Tuning& tuning, double bytes) {
  const Groups& groups = load.groups();
  const int lanes = lanes_of(groups);
  return butterfly_cost(load, groups.inner(), tuning.inner_radix, bytes) +
         into_lanes_cost(load, tuning, bytes) +
         butterfly_cost(load, groups.outer().in_lanes(lanes), tuning.outer_radix,
                        load.piece(bytes, lanes));
}

Cost Halving::allgather_cost(const Load& load, const Tuning& tuning, double bytes) {
  return {reduce_cost(load, tuning, bytes).traffic};
}

Cost Halving::gather_cost(const Load& load, const Tuning& tuning, double bytes) {
  const Groups& groups = load.groups();
  const int lanes = lanes_of(groups);
  return joining_cost(load, groups.outer().in_lanes(lanes), tuning.outer_radix,
                      load.piece(bytes, lanes), floor_power_of_two(groups.count()), 1) +
         joining_cost(load, groups.inner(), tuning.inner_radix, bytes, lanes, 1);
}

}  // namespace xorcube
