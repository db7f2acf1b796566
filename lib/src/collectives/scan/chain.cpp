// The prefix is pipelined from each rank to the next. It folds from the left one rank at a time, so
// only exact operators get it unasked.
//
// Any p. With s segments, s + p − 2 ticks of m/s bytes: m bytes as s grows, the optimum.
#include "collectives/phases/prefix.hpp"

namespace xorcube {
namespace {

std::optional<Slice> build(Builder& schedule, const Team& team, Prefix prefix, const Tuning& tuning,
                           Slice value, Slice home) {
  const bool is_last = team.me + 1 == team.size;
  std::optional<Slice> before;
  schedule.begin_pipeline(tuning.segment_of(value.count));
  if (team.me > 0) {
    schedule.set_lag(team.me - 1);
    if (prefix == Prefix::inclusive) {
      value =
          schedule.combine(home, schedule.receive(team.rank_of(team.me - 1), value.count), value);
    } else {
      before = schedule.scratch(value.count);
      schedule.receive(team.rank_of(team.me - 1), *before);
      if (!is_last) value = schedule.combine(home, *before, value);
    }
  }
  schedule.set_lag(team.me);
  if (!is_last) schedule.send(team.rank_of(team.me + 1), value);
  schedule.end_pipeline();
  return prefix == Prefix::inclusive ? value : before;
}

Cost cost(const Load& load, const Tier& tier, Prefix /*prefix*/, const Tuning& tuning) {
  if (tier.size == 1) return {};
  const double segment = load.piece(load.bytes, tuning.segments);
  const int ticks = tuning.segments + tier.size - 2;
  Cost total{.combined = ticks * segment, .scratch = load.bytes};
  total.exchange(tier.shift(1, std::min(1.0, 1.0 * tuning.segments / tier.size)), segment, 1,
                 ticks);
  return total;
}

constexpr PrefixMethod method{build, cost};
constexpr Algorithm traits{
    .name = "chain", .knob = Knob::segments, .needs = Freedom::rebracket, .one_port = true};

}  // namespace

extern const Algorithm scan_chain = prefix_algorithm<method>(Operation::scan, traits);
extern const Algorithm exscan_chain = prefix_algorithm<method>(Operation::exscan, traits);

}  // namespace xorcube
