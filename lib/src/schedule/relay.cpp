#include "schedule/relay.hpp"

namespace xorcube {

void Relay::hop(int number, const Travel& travel, Slice data, Slice out) {
  for (const int way : {1, -1}) {
    // Of the message that started `hops` places back.
    const auto hops_left = [&](int hops) { return way * travel(line_.after(-way * hops)) - hops; };
    if (hops_left(number) > 0) {
      schedule_.send(line_.rank_of(line_.after(way)),
                     number == 0 ? data : rest(way, number - 1, data.count));
    }
    if (const int left = hops_left(number + 1); left >= 0) {
      schedule_.receive(line_.rank_of(line_.after(-way)),
                        left == 0 ? out : rest(way, number, data.count));
    }
  }
}

Slice Relay::rest(int way, int number, std::size_t count) {
  std::optional<Slice>& slice = rests_[1 + way + number % 2];
  if (!slice) slice = schedule_.scratch(count);
  return *slice;
}

}  // namespace xorcube
