#include "runtime/executor.hpp"

#include <algorithm>

namespace xorcube {

Executor::Executor(const Fabric& fabric)
    : fabric_{fabric}, endpoint_{fabric.endpoint()}, mpi_{fabric.communicator} {}

void Executor::start(const Task& task) {
  workspace_.bind(task);
  stamp_ = task.plan->signature + static_cast<Stamp>(task.number);
  passes_ = task.plan->passes;
  repetition_ = 0;
  tick_ = 0;
  round_ = passes_.empty() ? nullptr : passes_.front().schedule.rounds.data();
  if (round_ != nullptr) post_messages();
}

Executor::State Executor::advance() {
  while (round_ != nullptr) {
    if (!stream()) return State::awaiting_memory;
    if (mpi_.pending()) return State::awaiting_mpi;
    for_each_active(round_->locals, [&](const Step& step, std::size_t skipped, std::size_t bytes) {
      workspace_.apply(step, skipped, bytes);
    });
    if (next_tick()) post_messages();
  }
  return State::finished;
}

/// Calls `visit(step, skipped, bytes)` for the steps that have work in this tick.
template <class Visit>
void Executor::for_each_active(const std::vector<Step>& steps, Visit visit) const {
  const std::size_t size = workspace_.element_size();
  for (const Step& step : steps) {
    if (const auto share = round_->share(step, tick_)) {
      visit(step, share->offset * size, share->count * size);
    }
  }
}

void Executor::post_messages() {
  outgoing_.clear();
  next_outgoing_ = 0;
  for_each_active(round_->sends, [&](const Step& step, std::size_t skipped, std::size_t bytes) {
    const std::span<const std::byte> message{workspace_.address(step.left, skipped), bytes};
    shm::Peer* const peer = fabric_.shared_peer(step.peer);
    if (peer == nullptr) return mpi_.send(step.peer, message.data(), bytes, stamp_);
    // A short message leaves at once, since a peer may be spinning for it.
    std::size_t done = 0;
    if (outgoing_.empty() &&
        endpoint_->push(*peer, stamp_, message, done, workspace_.element_size()) && done == bytes) {
      return;
    }
    outgoing_.push_back({peer, message, done});
  });
  for_each_active(round_->receives, [&](const Step& step, std::size_t skipped, std::size_t bytes) {
    shm::Peer* const peer = fabric_.shared_peer(step.peer);
    if (peer == nullptr) {
      mpi_.receive(step.peer, workspace_.address(step.out, skipped), bytes, stamp_);
    } else {
      incoming_.push_back({peer, &step, skipped, bytes, 0});
    }
  });
}

/// Sends and receives chunks in turn, so that data is used while it is still in the cache. True
/// once the round's messages in shared memory are done.
bool Executor::stream() {
  while (next_outgoing_ < outgoing_.size() || !incoming_.empty()) {
    const bool pushed = next_outgoing_ < outgoing_.size() && push();
    if (!pull() && !pushed) return false;
    ++moves_;
  }
  return true;
}

bool Executor::push() {
  auto& [to, message, done] = outgoing_[next_outgoing_];
  if (!endpoint_->push(*to, stamp_, message, done, workspace_.element_size())) return false;
  if (done == message.size()) ++next_outgoing_;
  return true;
}

bool Executor::pull() {
  bool pulled = false;
  for (auto message = incoming_.begin(); message != incoming_.end();) {
    auto& [from, step, skipped, bytes, done] = *message;
    // Messages from one peer arrive in order, so the first that is unfinished holds the mailbox.
    if (from->reader == nullptr) from->reader = step;
    const auto piece = from->reader == step ? endpoint_->peek(*from, stamp_, bytes) : std::nullopt;
    if (!piece || (step->trails_send && next_outgoing_ < outgoing_.size() &&
                   outgoing_.front().done < done + piece->size())) {
      ++message;
      continue;
    }
    workspace_.apply(*step, skipped + done, piece->size(), piece->data());
    shm::Endpoint::pop(*from);
    pulled = true;
    done += piece->size();
    if (done < bytes) {
      ++message;
    } else {
      from->reader = nullptr;
      message = incoming_.erase(message);
    }
  }
  return pulled;
}

bool Executor::next_tick() {
  ++moves_;
  if (++tick_ < round_->ticks) return true;
  tick_ = 0;
  const Pass& pass = passes_.front();
  if (round_++ != &pass.schedule.rounds.back()) return true;

  if (++repetition_ == pass.times) {
    repetition_ = 0;
    passes_ = passes_.subspan(1);
  }
  round_ = passes_.empty() ? nullptr : passes_.front().schedule.rounds.data();
  if (round_ != nullptr) workspace_.skip(pass.count);
  return round_ != nullptr;
}

}  // namespace xorcube
