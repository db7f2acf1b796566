// Neighbours pair up, and each takes one half of the pair's total. The even ranks then scan the
// first halves and the odd ranks the second, in the same way; at last each pair finishes its two
// prefixes and swaps halves. An odd rank out only receives.
//
// Any p. At most 3⌊log2 p⌋ rounds and 3m bytes; an exscan on a power of two takes 2 log2 p and 2m.
#include <array>
#include <utility>

#include "collectives/phases/prefix.hpp"

namespace xorcube {
namespace {

/// An exclusive scan of whole pairs needs no inclusive prefixes at all.
Prefix prefix_of_pairs(int size, Prefix prefix) {
  return size % 2 == 0 ? prefix : Prefix::inclusive;
}

/// The last member of an odd team gets the halves of what precedes it from the last pair.
Slice finish_alone(Builder& schedule, const Team& team, Prefix prefix, Slice value, Slice home) {
  const Blocks halves = Blocks::dividing(value.count, 2);
  const Slice before = schedule.scratch(value.count);
  schedule.next_round();
  for (const int side : {0, 1}) {
    schedule.receive(team.rank_of(team.me - 2 + side), before.part(halves[side]));
  }
  return prefix == Prefix::inclusive ? schedule.combine(home, before, value) : before;
}

std::optional<Slice> build(Builder& schedule, const Team& team, Prefix prefix, const Tuning& tuning,
                           Slice value, Slice home) {
  if (team.size == 1) return prefix == Prefix::inclusive ? std::optional{value} : std::nullopt;
  if (team.me == team.size / 2 * 2) return finish_alone(schedule, team, prefix, value, home);
  const int side = team.me % 2;
  const int partner = team.rank_of(team.me ^ 1);
  const Blocks halves = Blocks::dividing(value.count, 2);
  const Range mine = halves[side];
  const Range theirs = halves[1 - side];

  // On this half: the pair's two operands, and the prefixes before, between and after them.
  const Slice received = schedule.scratch(mine.count);
  schedule.next_round();
  schedule.send(partner, value.part(theirs));
  schedule.receive(partner, received);
  const Slice first = side == 0 ? value.part(mine) : received;
  const Slice second = side == 0 ? received : value.part(mine);
  const Slice total = schedule.combine(schedule.scratch(mine.count), first, second);

  const Team pairs = team.every(2, side, team.size / 2);
  const Prefix inner = prefix_of_pairs(team.size, prefix);
  std::optional<Slice> before = build(schedule, pairs, inner, tuning, total, total);
  std::optional<Slice> after;
  if (inner == Prefix::inclusive) {
    after = std::exchange(before, std::nullopt);
    schedule.next_round();
    const int next = std::min(team.me + 2, team.size - 1);
    if (next / 2 > team.me / 2) schedule.send(team.rank_of(next), *after);
    if (pairs.me > 0) {
      before = schedule.scratch(mine.count);
      schedule.receive(pairs.rank_of(pairs.me - 1), *before);
    }
  }
  const Slice between = before ? schedule.combine(received, *before, first) : first;

  using Pair = std::array<std::optional<Slice>, 2>;
  const Pair results = prefix == Prefix::inclusive ? Pair{between, after} : Pair{before, between};
  schedule.next_round();
  if (results[1 - side]) schedule.send(partner, *results[1 - side]);
  if (!results[side]) return std::nullopt;
  schedule.receive(partner, home.part(theirs));
  schedule.copy(home.part(mine), *results[side]);
  return home;
}

Cost cost(const Load& load, const Tier& tier, Prefix prefix, const Tuning& /*tuning*/) {
  Cost total;
  for (int size = tier.size, stride = 1; size > 1; size /= 2, stride *= 2) {
    const double half = load.piece(load.bytes, 2 * stride);
    total.exchange(tier.edge(stride), half, 1, 2);
    prefix = prefix_of_pairs(size, prefix);
    if (prefix == Prefix::inclusive && size > 2) {
      total.exchange(tier.shift(2 * stride), half, 1 + size % 2);
    }
    total += {.combined = (size > 2 ? 2 : 1) * half, .copied = half, .scratch = 3 * half};
  }
  return total;
}

constexpr PrefixMethod method{build, cost};
constexpr Algorithm traits{.name = "halving-doubling", .one_port = true};

}  // namespace

extern const Algorithm scan_halving_doubling = prefix_algorithm<method>(Operation::scan, traits);
extern const Algorithm exscan_halving_doubling =
    prefix_algorithm<method>(Operation::exscan, traits);

}  // namespace xorcube
