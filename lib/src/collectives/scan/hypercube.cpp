// The hypercube scan: partners swap the totals of their sub-cubes in each dimension, and the upper
// one keeps what it gets. Those subtotals are the aligned blocks of its prefix; folding them last,
// from the left, gives the one expression tree. A total that no later rank needs is not sent.
//
// Any p. ⌈log2 p⌉ rounds of m bytes.
#include <bit>

#include "collectives/phases/prefix.hpp"

namespace xorcube {
namespace {

std::optional<Slice> build(Builder& schedule, const Team& team, Prefix prefix,
                           const Tuning& /*tuning*/, Slice value, Slice home) {
  // An inclusive prefix ends with the largest sub-cube that this member is the last of.
  const int own_span =
      prefix == Prefix::inclusive ? 1 << std::countr_one(static_cast<unsigned>(team.me)) : 0;
  std::vector<Slice> blocks;  // from right to left
  if (own_span != 0) blocks.push_back(value);
  Slice total = value;
  std::optional<Slice> spare;

  for (int stride = 1; stride < team.size; stride *= 2) {
    const int partner = team.me ^ stride;
    const bool is_upper = partner < team.me;
    const bool total_is_needed = (team.me | (2 * stride - 1)) + 1 < team.size;
    if (partner >= team.size) continue;
    schedule.next_round();
    if (!is_upper || total_is_needed) schedule.send(team.rank_of(partner), total);
    if (!is_upper && !total_is_needed) continue;

    const bool is_block = is_upper && stride >= own_span;
    Slice theirs;
    if (is_block && 2 * stride < team.size) {
      theirs = schedule.scratch(value.count);
      schedule.receive(team.rank_of(partner), theirs);
    } else {
      theirs = schedule.receive(team.rank_of(partner), value.count);
    }
    if (is_block) blocks.push_back(theirs);

    if (stride < own_span) {
      blocks[0] = total = schedule.combine(home, theirs, total);
    } else if (total_is_needed) {
      if (!spare) spare = schedule.scratch(value.count);
      total = is_upper ? schedule.combine(*spare, theirs, total)
                       : schedule.combine(*spare, total, theirs);
    }
  }

  if (blocks.empty()) return std::nullopt;
  Slice folded = blocks.back();
  for (std::size_t i = blocks.size() - 1; i-- > 0;) {
    folded = schedule.combine(i == 0 ? home : folded, folded, blocks[i]);
  }
  return folded;
}

Cost cost(const Load& load, const Tier& tier, Prefix prefix, const Tuning& /*tuning*/) {
  Cost total;
  for (int stride = 1; stride < tier.size; stride *= 2) {
    if (2 * stride < tier.size) {
      total.exchange(tier.edge(stride), load.bytes);
    } else {
      total.one_way(tier.edge(stride, 0.5), load.bytes);
    }
  }
  // Each round but the last updates a total, and then the blocks are folded.
  const int rounds = ceil_log2(tier.size);
  total.combined = std::max(0, 2 * rounds - (prefix == Prefix::inclusive ? 1 : 2)) * load.bytes;
  total.scratch = (rounds > 1 ? rounds + 1 : rounds) * load.bytes;
  return total;
}

constexpr PrefixMethod method{build, cost};
constexpr Algorithm traits{.name = "hypercube", .cube_edges = true, .one_port = true};

}  // namespace

extern const Algorithm scan_hypercube = prefix_algorithm<method>(Operation::scan, traits);
extern const Algorithm exscan_hypercube = prefix_algorithm<method>(Operation::exscan, traits);

}  // namespace xorcube
