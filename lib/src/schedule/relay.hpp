#pragma once

#include <array>
#include <functional>
#include <optional>
#include <utility>

#include "schedule/builder.hpp"
#include "topology/team.hpp"

namespace xorcube {

/// Rewrites one round of messages for a network that is only a line or a ring. Each member sends at
/// most one message and gets at most one, all of one length. They all set out together and move one
/// hop in a round, so no two ever want a link in the same direction at the same time.
class Relay {
 public:
  /// How many hops a member's message goes: positive towards higher members, and 0 for no message.
  using Travel = std::function<int(int member)>;

  Relay(Builder& schedule, Team line) : schedule_{schedule}, line_{std::move(line)} {}

  /// Adds to the current round this member's share of hop 0, 1, 2 and so on. `data` is its own
  /// message, and the one for it lands in `out`.
  void hop(int number, const Travel& travel, Slice data, Slice out);

 private:
  /// Where a message that goes `way` rests after hop `number`.
  Slice rest(int way, int number, std::size_t count);

  Builder& schedule_;
  Team line_;
  std::array<std::optional<Slice>, 4> rests_;
};

}  // namespace xorcube
