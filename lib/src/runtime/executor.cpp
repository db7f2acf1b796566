#include "runtime/executor.hpp"

namespace xorcube {

using Kind = Instruction::Kind;

Executor::Executor(const Fabric& fabric)
    : endpoint_{fabric.endpoint()}, mpi_{fabric.communicator} {}

[[gnu::always_inline]] inline bool Executor::push(Transit& message) {
  const auto& [instruction, part, done] = message;
  return endpoint_->push(*instruction->peer, stamp_,
                         {workspace_.address(instruction->work.left, part.offset), part.count},
                         message.done, workspace_.element_size());
}

[[gnu::always_inline]] inline bool Executor::pull(Transit& message) {
  auto& [instruction, part, done] = message;
  const shm::Slot* const slot = endpoint_->peek(*instruction->peer, stamp_, part.count);
  if (slot == nullptr) return false;
  const std::span<const std::byte> piece = shm::Endpoint::contents(*instruction->peer, *slot);
  if (instruction->trails_send && !outgoing_.empty() && outgoing_[0].done < done + piece.size()) {
    return false;
  }
  workspace_.apply(*instruction, part.offset + done, piece.size(), piece.data());
  endpoint_->pop(*instruction->peer, part.count);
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
    incoming_.push_back(message);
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
      if (!stream()) return State::awaiting_memory;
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

/// Sends and receives chunks in turn, so that data is used while it is still in the cache. True
/// once the round's messages in shared memory are done.
bool Executor::stream() {
  while (!outgoing_.empty() || !incoming_.empty()) {
    const std::uint64_t moves_before = moves_;
    if (!outgoing_.empty() && push(outgoing_[next_outgoing_])) {
      ++moves_;
      const Transit& message = outgoing_[next_outgoing_];
      if (message.done == message.part.count && ++next_outgoing_ == outgoing_.size()) {
        outgoing_.clear();
        next_outgoing_ = 0;
      }
    }

    auto kept = incoming_.begin();
    for (Transit& message : incoming_) {
      // Messages from one peer arrive in order, so the first that is unfinished holds the mailbox.
      const void*& reader = message.instruction->peer->reader;
      if (reader == nullptr) reader = message.instruction;
      const bool pulled = reader == message.instruction && pull(message);
      if (pulled) ++moves_;
      if (pulled && message.done == message.part.count) {
        reader = nullptr;
      } else {
        *kept++ = message;
      }
    }
    incoming_.erase(kept, incoming_.end());
    if (moves_ == moves_before) return false;
  }
  return true;
}

}  // namespace xorcube
