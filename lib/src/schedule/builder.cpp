#include "schedule/builder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <utility>

#include <xorcube/error.hpp>

namespace xorcube {
namespace {

template <class Visit>
void for_each_step(Round& round, Visit visit) {
  for (auto* steps : {&round.sends, &round.receives, &round.locals}) {
    for (Step& step : *steps) visit(step);
  }
}

bool touches(const Step& step, Slice slice) {
  return step.strides.times > 1 || step.out.overlaps(slice) || step.left.overlaps(slice) ||
         step.right.overlaps(slice);
}

bool is_scratch(Slice slice) {
  return slice.buffer == Buffer::scratch || slice.buffer == Buffer::temporary;
}

}  // namespace

Builder::Builder(Viewpoint viewpoint)
    : view_{std::move(viewpoint)},
      output_{view_.defers_output ? scratch(view_.output.count) : view_.output} {}

Slice Builder::scratch(std::size_t count) {
  return {Buffer::scratch, std::exchange(schedule_.scratch_count, schedule_.scratch_count + count),
          count};
}

Slice Builder::temporary(std::size_t count) {
  return {Buffer::temporary, std::exchange(temporary_count_, temporary_count_ + count), count};
}

void Builder::begin_pipeline(std::size_t segment) {
  close_round();
  round_.segment = segment;
}

void Builder::send(int peer, Slice data) {
  open_round();
  round_.sends.push_back({.action = Action::send, .peer = peer, .left = data, .lag = lag_});
}

void Builder::receive(int peer, Slice out) {
  open_round();
  round_.receives.push_back({.action = Action::receive, .peer = peer, .out = out, .lag = lag_});
}

Slice Builder::receive(int peer, std::size_t count) {
  open_round();
  const Slice out = temporary(count);
  receive(peer, out);
  return out;
}

Slice Builder::copy(Slice out, Slice from, Strides strides) {
  if ((out != from || strides.out != strides.left) && out.count * strides.times != 0) {
    round_.locals.push_back({.out = out, .left = from, .lag = lag_, .strides = strides});
  }
  return out;
}

Slice Builder::combine(Slice out, Slice left, Slice right, std::optional<Meeting> meeting) {
  if (out.count != 0) {
    round_.locals.push_back({.action = Action::combine,
                             .out = out,
                             .left = left,
                             .right = right,
                             .lag = lag_,
                             .meeting = meeting});
  }
  return out;
}

Slice Builder::fold(std::span<const Slice> operands, std::optional<Slice> out) {
  if (operands.size() == 1) return copy(out.value_or(operands[0]), operands[0]);
  const std::size_t split = std::bit_floor(operands.size() - 1);
  const Slice left = fold(operands.first(split));
  const Slice right = fold(operands.subspan(split));
  return combine(out.value_or(is_scratch(left) ? left : right), left, right);
}

Schedule Builder::finish() && {
  close_round();
  copy(view_.output, output_);
  close_round();
  const std::size_t lasting = schedule_.scratch_count;
  for (Round& round : schedule_.rounds) {
    for_each_step(round, [&](Step& step) {
      for (Slice* slice : {&step.out, &step.left, &step.right}) {
        if (slice->buffer != Buffer::temporary) continue;
        *slice = {Buffer::scratch, lasting + slice->offset, slice->count};
        schedule_.scratch_count = std::max(schedule_.scratch_count, slice->range().end());
      }
    });
  }
  return std::move(schedule_);
}

void Builder::open_round() {
  if (round_is_over_) close_round();
}

void Builder::close_round() {
  copy_own_messages();
  // With more receives than this, the operands of a combine come from several of them.
  if (round_.receives.size() <= 2) {
    for (Step& step : round_.receives) fuse(step);
  }
  protect_sends();

  round_.ticks = 0;
  for_each_step(round_, [&](const Step& step) {
    round_.ticks = std::max(round_.ticks, step.lag + round_.segments_of(step));
  });
  if (round_.ticks != 0) schedule_.rounds.push_back(std::move(round_));
  round_ = {};
  round_is_over_ = false;
  lag_ = 0;
  temporary_count_ = 0;
}

void Builder::copy_own_messages() {
  const auto is_own = [&](const Step& step) { return step.peer == rank(); };
  std::vector<Step> copies;
  auto send = std::ranges::find_if(round_.sends, is_own);
  bool matched = true;
  for (const Step& step : round_.receives) {
    if (!is_own(step)) continue;
    matched = send != round_.sends.end() && send->count() == step.count();
    if (!matched) break;
    if (step.out != send->left && step.count() != 0) {
      copies.push_back({.out = step.out, .left = send->left, .lag = step.lag});
    }
    send = std::find_if(send + 1, round_.sends.end(), is_own);
  }
  if (!matched || send != round_.sends.end()) {
    throw Error{"what rank " + std::to_string(rank()) +
                " sends to itself does not match what it receives from itself"};
  }
  std::erase_if(round_.sends, is_own);
  std::erase_if(round_.receives, is_own);
  round_.locals.insert(round_.locals.begin(), copies.begin(), copies.end());
}

/// Folds into `receive` the one local step that uses its message, if nothing else in the round
/// minds that step running early.
void Builder::fuse(Step& receive) {
  const Slice message = receive.out;
  const auto uses_message = [&](const Step& step) { return touches(step, message); };
  const auto user = std::ranges::find_if(round_.locals, uses_message);
  if (user == round_.locals.end() || user->strides.times > 1 || user->lag != receive.lag) return;
  if ((user->left == message) == (user->right == message)) return;
  const bool outlives_step = message.buffer != Buffer::temporary ||
                             std::any_of(user + 1, round_.locals.end(), uses_message);
  if (outlives_step && user->out != message) return;

  const Slice other = user->left == message ? user->right : user->left;
  const auto interferes = [&](const Step& step) {
    return &step != &receive && (touches(step, user->out) || touches(step, other));
  };
  if (std::any_of(round_.locals.begin(), user, interferes) ||
      std::ranges::any_of(round_.receives, interferes)) {
    return;
  }
  if (is_being_sent(user->out, receive.lag) && !may_trail_send(receive, user->out)) return;

  if (user->action == Action::copy) {
    receive.out = user->out;
    round_.locals.erase(user);
  } else if (view_.streams(receive.peer)) {
    (user->left == message ? user->left : user->right) = {Buffer::incoming, 0, message.count};
    user->action = Action::receive_combine;
    user->peer = receive.peer;
    receive = *user;
    round_.locals.erase(user);
  } else if (!user->out.overlaps(other)) {
    // The message cannot be combined in flight, but it can land where the result goes.
    receive.out = (user->left == message ? user->left : user->right) = user->out;
  }
}

void Builder::protect_sends() {
  // Most rounds send from one buffer and receive into another, which spares comparing all pairs.
  std::array<bool, static_cast<int>(Buffer::temporary) + 1> sends_from{};
  for (const Step& step : round_.sends) sends_from[static_cast<int>(step.left.buffer)] = true;

  for (Step& step : round_.receives) {
    if (!sends_from[static_cast<int>(step.out.buffer)] || !is_being_sent(step.out, step.lag)) {
      continue;
    }
    step.trails_send = may_trail_send(step, step.out);
    if (step.trails_send) continue;
    const Slice out = std::exchange(step.out, temporary(step.count()));
    round_.locals.insert(round_.locals.begin(), {.out = out, .left = step.out, .lag = step.lag});
  }
}

bool Builder::may_trail_send(const Step& receive, Slice out) const {
  return round_.sends.size() == 1 && round_.sends[0].left.offset == out.offset &&
         view_.streams(round_.sends[0].peer) && view_.streams(receive.peer);
}

bool Builder::is_being_sent(Slice slice, std::size_t lag) const {
  return std::ranges::any_of(
      round_.sends, [&](const Step& step) { return step.lag == lag && step.left.overlaps(slice); });
}

}  // namespace xorcube
