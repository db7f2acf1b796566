// Step doubling (Hillis and Steele): in round j every rank takes the partial prefix of the rank 2^j
// before it. Its brackets differ from rank to rank, so only exact operators get it unasked.
//
// Any p. ⌈log2 p⌉ rounds of m bytes, and at most one more for an exscan.
#include "collectives/phases/prefix.hpp"

namespace xorcube {
namespace {

int scanning(int size, Prefix prefix) { return prefix == Prefix::inclusive ? size : size - 1; }

std::optional<Slice> build(Builder& schedule, const Team& team, Prefix prefix,
                           const Tuning& /*tuning*/, Slice value, Slice home) {
  const int size = scanning(team.size, prefix);
  for (int step = 1; step < size && team.me < size; step *= 2) {
    schedule.next_round();
    if (team.me + step < size) schedule.send(team.rank_of(team.me + step), value);
    if (team.me >= step) {
      const Slice before = schedule.receive(team.rank_of(team.me - step), value.count);
      value = schedule.combine(home, before, value);
    }
  }
  return prefix == Prefix::inclusive ? value : pass_to_next(schedule, team, value);
}

Cost cost(const Load& load, const Tier& tier, Prefix prefix, const Tuning& /*tuning*/) {
  if (tier.size == 1) return {};
  Cost total{.scratch = load.bytes};
  for (int step = 1; step < scanning(tier.size, prefix); step *= 2) {
    total.exchange(tier.shift(step), load.bytes);
    total.combined += load.bytes;
  }
  if (prefix == Prefix::exclusive) total.exchange(tier.shift(1), load.bytes);
  return total;
}

constexpr PrefixMethod method{build, cost};
constexpr Algorithm traits{.name = "step-doubling", .needs = Freedom::rebracket, .one_port = true};

}  // namespace

extern const Algorithm scan_step_doubling = prefix_algorithm<method>(Operation::scan, traits);
extern const Algorithm exscan_step_doubling = prefix_algorithm<method>(Operation::exscan, traits);

}  // namespace xorcube
