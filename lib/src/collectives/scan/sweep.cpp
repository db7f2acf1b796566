// Up-sweep and down-sweep (Brent and Kung): totals of aligned blocks climb a tree, and prefixes
// come down it. It sends fewer than 2p messages in all, and needs no scratch in shared memory.
//
// Any p. At most 2⌊log2 p⌋ rounds of m bytes, and one more for an exscan.
#include "collectives/phases/sweep.hpp"

#include "collectives/phases/prefix.hpp"

namespace xorcube {
namespace {

int sweeping(int size, Prefix prefix) { return prefix == Prefix::inclusive ? size : size - 1; }

std::optional<Slice> build(Builder& schedule, const Team& team, Prefix prefix,
                           const Tuning& /*tuning*/, Slice value, Slice home) {
  for (const Sweep& sweep : sweeps(sweeping(team.size, prefix))) {
    schedule.next_round();
    if (sweep.updates(team.me + sweep.stride)) {
      schedule.send(team.rank_of(team.me + sweep.stride), value);
    } else if (sweep.updates(team.me)) {
      const Slice before = schedule.receive(team.rank_of(team.me - sweep.stride), value.count);
      value = schedule.combine(home, before, value);
    }
  }
  return prefix == Prefix::inclusive ? value : pass_to_next(schedule, team, value);
}

Cost cost(const Load& load, const Tier& tier, Prefix prefix, const Tuning& /*tuning*/) {
  Cost total{.scratch = load.bytes};
  for (const Sweep& sweep : sweeps(sweeping(tier.size, prefix))) {
    // The up-sweep keeps to the cube's edges, and the down-sweep does not.
    const double active = 0.5 / sweep.stride;
    const Edge edge = sweep.first < 2 * sweep.stride ? tier.edge(sweep.stride, active)
                                                     : tier.shift(sweep.stride, active);
    total.one_way(edge.sparse(), load.bytes);
    total.combined += load.bytes;
    // The sender goes straight on to its messages of the down-sweep, one for each shorter stride.
    total.traffic.back().overlapping = floor_log2(sweep.stride);
  }
  if (prefix == Prefix::exclusive && tier.size > 1) {
    total.traffic.push_back(
        {.edge = tier.shift(1), .bytes = load.bytes, .both_ways = tier.size > 2});
  }
  return total;
}

constexpr PrefixMethod method{build, cost};
constexpr Algorithm traits{.name = "up-down-sweep", .one_port = true};

}  // namespace

extern const Algorithm scan_sweep = prefix_algorithm<method>(Operation::scan, traits);
extern const Algorithm exscan_sweep = prefix_algorithm<method>(Operation::exscan, traits);

}  // namespace xorcube
