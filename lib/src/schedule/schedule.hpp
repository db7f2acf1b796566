// What one rank does in one collective call: a list of rounds. Everything is counted in elements.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include <xorcube/meeting.hpp>

namespace xorcube {

enum class Buffer : std::uint8_t {
  input,
  output,
  scratch,
  init,       ///< the initial value, repeated without end
  incoming,   ///< the message itself, as an operand of receive_combine
  temporary,  ///< scratch for one round; only a Builder sees it
};

struct Range {
  std::size_t offset = 0;
  std::size_t count = 0;

  std::size_t end() const { return offset + count; }
  Range intersect(Range other) const {
    const std::size_t first = std::max(offset, other.offset);
    return {first, std::max(first, std::min(end(), other.end())) - first};
  }
  bool operator==(const Range&) const = default;
};

struct Slice {
  Buffer buffer = Buffer::input;
  std::size_t offset = 0;
  std::size_t count = 0;

  Range range() const { return {offset, count}; }
  Slice part(Range range) const { return {buffer, offset + range.offset, range.count}; }
  bool overlaps(Slice other) const {
    return buffer == other.buffer && range().intersect(other.range()).count != 0;
  }
  bool operator==(const Slice&) const = default;
};

enum class Action : std::uint8_t {
  send,             ///< `left` to `peer`
  receive,          ///< `out` from `peer`
  receive_combine,  ///< out = left ∘ right, where one of the two is the message from `peer`
  copy,             ///< out = left
  combine,          ///< out = left ∘ right
};

/// Makes one copy step gather or scatter `times` pieces.
struct Strides {
  std::size_t times = 1;
  std::ptrdiff_t out = 0;
  std::ptrdiff_t left = 0;
};

struct Step {
  Action action = Action::copy;
  /// A receive that overwrites what the round's one send reads, and so must stay behind it.
  bool trails_send = false;
  int peer = -1;
  Slice out;
  Slice left;
  Slice right;
  std::size_t lag = 0;
  Strides strides;
  /// Makes a combine the step of a normal algorithm, whose result depends on where it is taken.
  std::optional<Meeting> meeting;

  std::size_t count() const { return action == Action::send ? left.count : out.count; }
};

/// The part of `count` that a pipeline's step works on in `tick`, if any.
inline std::optional<Range> segment_at(std::size_t tick, std::size_t lag, std::size_t segment,
                                       std::size_t count) {
  if (tick < lag) return std::nullopt;
  const std::size_t offset = (tick - lag) * segment;
  if (offset != 0 && offset >= count) return std::nullopt;
  return Range{offset, std::min(segment, count - offset)};
}

/// The messages of a round travel at the same time; when all are done, its local steps run in
/// order.
///
/// A round with a `segment` length is a pipeline. It repeats in ticks, and in tick t each step
/// works on segment t − lag of its slices, if there is one.
struct Round {
  static constexpr std::size_t whole = std::numeric_limits<std::size_t>::max();

  std::vector<Step> sends;
  std::vector<Step> receives;
  std::vector<Step> locals;
  std::size_t segment = whole;
  std::size_t ticks = 1;

  /// An empty message is still one message.
  std::size_t segments_of(const Step& step) const {
    return step.count() == 0 ? 1 : (step.count() - 1) / segment + 1;
  }
};

struct Schedule {
  std::vector<Round> rounds;
  std::size_t scratch_count = 0;
};

}  // namespace xorcube
