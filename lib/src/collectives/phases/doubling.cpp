#include "collectives/phases/doubling.hpp"

#include <algorithm>

namespace xorcube {

// On a power of two, a member holds the blocks of its sub-cube and swaps them across one dimension
// after another. Otherwise it holds a stretch of the ring that starts at its own block, and gets
// the next stretch from the member where that one starts (Bruck et al.).
void allgather_by_doubling(Builder& schedule, const Team& team, const Blocks& blocks, Slice all,
                           int complete) {
  // A stretch that wraps around is two messages, which saves rotating the result.
  const auto for_stretch = [&](int first, int count, auto move) {
    move(all.part(blocks.between(first, std::min(first + count, team.size))));
    if (first + count > team.size) move(all.part(blocks.between(0, first + count - team.size)));
  };
  const bool cube = is_power_of_two(team.size);

  for (int held = 1; held < team.size; held *= 2) {
    const int to = cube ? team.me ^ held : team.after(-held);
    const int from = cube ? team.me ^ held : team.after(held);
    const auto start = [&](int member) { return cube ? member / held * held : member; };
    const int count = std::min(held, team.size - held);
    schedule.next_round();
    if (to != complete) {
      for_stretch(start(team.me), count,
                  [&](Slice part) { schedule.send(team.rank_of(to), part); });
    }
    if (team.me != complete) {
      for_stretch(start(from), count,
                  [&](Slice part) { schedule.receive(team.rank_of(from), part); });
    }
  }
}

Cost allgather_by_doubling_cost(const Tier& tier, double block_bytes) {
  Cost cost;
  for (int held = 1; held < tier.size; held *= 2) {
    const int count = std::min(held, tier.size - held);
    const bool cube = is_power_of_two(tier.size);
    const int messages = cube || count == 1 ? 1 : 2;
    cost.exchange(cube ? tier.edge(held) : tier.rotation(held), block_bytes * count / messages,
                  messages);
  }
  return cost;
}

}  // namespace xorcube
