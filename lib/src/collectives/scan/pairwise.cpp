// Each rank takes one slice of every rank's vector, computes all of that slice's prefixes, and
// returns them.
//
// Any p. 2(p − 1) messages and 2m(p − 1)/p bytes, as in an optimal allreduce.
#include "collectives/phases/pairwise.hpp"

#include "collectives/phases/prefix.hpp"
#include "collectives/phases/sweep.hpp"

namespace xorcube {
namespace {

std::optional<Slice> build(Builder& schedule, const Team& team, Prefix prefix, const Tuning& tuning,
                           Slice value, Slice home) {
  const Blocks slices = Blocks::dividing(value.count, team.size);
  std::vector<Slice> prefixes = transpose(schedule, team, tuning.window, slices, value);
  Slice& own = prefixes[team.me];
  own = schedule.copy(schedule.scratch(own.count), own);

  // Member i gets prefixes[i − skipped].
  const int skipped = prefix == Prefix::inclusive ? 0 : 1;
  for (const Sweep& sweep : sweeps(team.size - skipped)) {
    for (int i = sweep.first; i < sweep.size; i += 2 * sweep.stride) {
      schedule.combine(prefixes[i], prefixes[i - sweep.stride], prefixes[i]);
    }
  }

  meet_pairwise(schedule, team, tuning.window, [&](int to, int from) {
    if (to >= skipped) schedule.send(team.rank_of(to), prefixes[to - skipped]);
    if (team.me >= skipped) schedule.receive(team.rank_of(from), home.part(slices[from]));
  });
  if (team.me < skipped) return std::nullopt;
  schedule.copy(home.part(slices[team.me]), prefixes[team.me - skipped]);
  return home;
}

Cost cost(const Load& load, const Tier& tier, Prefix prefix, const Tuning& tuning) {
  const double slice = load.piece(load.bytes, tier.size);
  const int scanned = prefix == Prefix::inclusive ? tier.size : tier.size - 1;
  const int combines = scanned < 2 ? 0 : 2 * scanned - 2 - floor_log2(scanned);
  const Cost transposing = pairwise_cost(tier, tuning.window, slice);
  return transposing + transposing +
         Cost{.combined = combines * slice, .copied = 2 * slice, .scratch = tier.size * slice};
}

constexpr PrefixMethod method{build, cost};
constexpr Algorithm traits{.name = "pairwise", .knob = Knob::window};

}  // namespace

extern const Algorithm scan_pairwise = prefix_algorithm<method>(Operation::scan, traits);
extern const Algorithm exscan_pairwise = prefix_algorithm<method>(Operation::exscan, traits);

}  // namespace xorcube
