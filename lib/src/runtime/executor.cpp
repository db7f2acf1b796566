#include "runtime/executor.hpp"

#include "kernels/stream.hpp"

namespace xorcube {

using Kind = Instruction::Kind;

Executor::Executor(const Fabric& fabric)
    : endpoint_{fabric.endpoint()}, mpi_{fabric.communicator} {}

[[gnu::always_inline]] inline bool Executor::push(Transit& message) {
  const Instruction& send = *message.instruction;
  return endpoint_->push(*send.peer, stamp_, bytes_of(message), message.done,
                         workspace_.element_size(), send.is_answered);
}

[[gnu::always_inline]] inline bool Executor::pull(Transit& message) {
  auto& [instruction, part, done, next] = message;
  const shm::Slot* const slot = endpoint_->peek(*instruction->peer, stamp_, part.count);
  if (slot == nullptr) return false;
  const std::span<const std::byte> piece = endpoint_->contents(*slot);
  if (instruction->trails_send && !outgoing_.empty() && outgoing_[0].done < done + piece.size()) {
    return false;
  }
  if (outgoing_.empty() || !pass_on(message, *slot)) {
    workspace_.apply(*instruction, part.offset + done, piece.size(), piece.data());
    endpoint_->pop(*instruction->peer, part.count);
  }
  done += piece.size();
  return true;
}

// A short message is usually done with here, without going through a queue.

[[gnu::always_inline]] inline void Executor::send(const Instruction& instruction, Range part) {
  Transit message{&instruction, part, 0};
  if (instruction.peer == nullptr) {
    mpi_.send(instruction.rank, workspace_.address(instruction.work.left, part.offset), part.count,
              stamp_);
  } else if (!outgoing_.empty() || !push(message) || message.done < part.count) {
    outgoing_.push_back(message);
  } else {
    return;
  }
  in_transit_ = true;
}

[[gnu::always_inline]] inline void Executor::receive(const Instruction& instruction, Range part,
                                                     int polls) {
  Transit message{&instruction, part, 0};
  if (instruction.peer == nullptr) {
    mpi_.receive(instruction.rank, workspace_.address(instruction.work.out, part.offset),
                 part.count, stamp_);
  } else {
    if (!in_transit_) {
      endpoint_->spin_for_mail(*instruction.peer, part.count, polls);
      if (pull(message) && message.done == part.count) return;
    }
    enqueue(message);
  }
  in_transit_ = true;
}

Executor::State Executor::advance(int polls) {
  for (const Instruction* at = next_;; ++at) {
    Range part{0, at->bytes};
    if (at->segment != 0) [[unlikely]] {
      const auto share = segment_at(tick_, at->lag, at->segment, at->bytes);
      if (!share) continue;
      part = *share;
    }

    if (at->kind == Kind::send) {
      send(*at, part);
    } else if (at->kind == Kind::receive) {
      receive(*at, part, polls);
    } else if (at->kind == Kind::await) {
      if (!in_transit_) continue;
      next_ = at;
      if (!stream(polls)) return State::awaiting_memory;
      if (mpi_.pending()) return State::awaiting_mpi;
      in_transit_ = false;
      ++moves_;
    } else if (at->kind == Kind::compute) {
      workspace_.apply(*at, part.offset, part.count);
    } else if (at->kind == Kind::finish) {
      next_ = at;
      return State::finished;
    } else {
      at = repeat(*at) - 1;
    }
  }
}

/// The instruction that follows the end of a loop.
const Instruction* Executor::repeat(const Instruction& loop) {
  if (loop.kind == Kind::next_tile) workspace_.skip(loop.bytes);
  std::size_t& counter = loop.kind == Kind::next_tile ? tile_ : tick_;
  if (++counter < loop.times) return &loop - loop.span;
  counter = 0;
  return &loop + 1;
}

/// Whether a message gets queued depends on timing, and a repeated call must never allocate.
void Executor::make_room(std::size_t messages) {
  outgoing_.reserve(messages);
  incoming_.reserve(messages);
  heads_.reserve(messages);
  room_ = messages;
}

void Executor::enqueue(const Transit& incoming) {
  std::optional<std::size_t>& last = incoming.instruction->peer->last_awaited;
  if (last) {
    incoming_[*last].next_from_peer = incoming_.size();
  } else {
    heads_.push_back(incoming_.size());
  }
  last = incoming_.size();
  incoming_.push_back(incoming);
}

/// A sole partner that has been sent a shuttle will soon send it back; one of several may pass it
/// to another rank. It may be late, though, so after some looks the pool takes over. A caller that
/// does not poll never waits.
bool Executor::awaits_shuttle(const Transit& outgoing, int polls) {
  const shm::Peer& peer = *outgoing.instruction->peer;
  const bool is_sole_partner = heads_.size() == 1 && peer.last_awaited;
  const bool awaits = outgoing.instruction->is_answered && is_sole_partner && peer.owes_shuttle &&
                      !endpoint_->has_shuttle() && looks_for_shuttle_ < 4 * (polls - 1);
  looks_for_shuttle_ = awaits ? looks_for_shuttle_ + 1 : 0;
  return awaits;
}

/// Takes in a piece and sends the next outgoing one in its place, if both go by shuttle.
bool Executor::pass_on(Transit& incoming, const shm::Slot& slot) {
  const Instruction& receive = *incoming.instruction;
  Transit& outgoing = outgoing_[next_outgoing_];
  // An output that goes past the cache is better written in long stretches.
  if (!shm::Endpoint::is_shuttle(slot) || !outgoing.instruction->is_answered ||
      outgoing.part.count <= shm::Slot::capacity || kernels::worth_streaming(receive.bytes)) {
    return false;
  }
  const auto refill = [&](std::span<std::byte> piece, std::span<const std::byte> next) {
    workspace_.apply_and_refill(receive, incoming.part.offset + incoming.done, piece, next);
  };
  if (!endpoint_->pass_on(*receive.peer, slot, refill, *outgoing.instruction->peer, stamp_,
                          bytes_of(outgoing), outgoing.done, workspace_.element_size())) {
    return false;
  }
  looks_for_shuttle_ = 0;
  retire_if_sent();
  return true;
}

void Executor::retire_if_sent() {
  const Transit& message = outgoing_[next_outgoing_];
  if (message.done == message.part.count && ++next_outgoing_ == outgoing_.size()) {
    outgoing_.clear();
    next_outgoing_ = 0;
  }
}

/// Sends and receives chunks in turn, so that data is used while it is still in the cache. True
/// once the round's messages in shared memory are done.
bool Executor::stream(int polls) {
  while (!outgoing_.empty() || !heads_.empty()) {
    const std::uint64_t moves_before = moves_;
    if (!outgoing_.empty() && !awaits_shuttle(outgoing_[next_outgoing_], polls) &&
        push(outgoing_[next_outgoing_])) {
      ++moves_;
      retire_if_sent();
    }

    for (std::size_t i = 0; i < heads_.size(); ++i) {
      Transit& message = incoming_[heads_[i]];
      if (!pull(message)) continue;
      ++moves_;
      if (message.done < message.part.count) continue;
      heads_[i] = message.next_from_peer;
      if (heads_[i] != 0) continue;
      message.instruction->peer->last_awaited.reset();
      heads_[i] = heads_.back();
      heads_.pop_back();
    }
    if (moves_ == moves_before) return false;
  }
  incoming_.clear();
  return true;
}

}  // namespace xorcube
