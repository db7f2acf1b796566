#pragma once

#include <cstdint>
#include <vector>

#include "runtime/fabric.hpp"
#include "runtime/workspace.hpp"
#include "transport/mpi_messages.hpp"

namespace xorcube {

/// Runs one plan at a time, over whichever transport each edge has. It can stop wherever it would
/// have to wait, and go on from there later.
class Executor {
 public:
  enum class State : std::uint8_t { finished, awaiting_memory, awaiting_mpi };

  explicit Executor(const Fabric& fabric);

  /// The plan and the call's buffers must last until it has finished.
  void start(const Plan& plan, const detail::Call& call, std::uint64_t number) {
    if (plan.widest_round > room_) make_room(plan.widest_round);
    workspace_.bind(plan, call);
    stamp_ = plan.signature + static_cast<Stamp>(number);
    next_ = plan.instructions.data();
  }

  /// Does all that can be done now, looking for each short message up to `polls` times. After
  /// `awaiting_mpi`, the caller completes `mpi()`.
  State advance(int polls = 1);

  Workspace& workspace() { return workspace_; }
  MpiMessages& mpi() { return mpi_; }
  /// Grows whenever a call that had to wait gets further.
  std::uint64_t moves() const { return moves_; }

  /// Calls `visit` with each peer in shared memory that has yet to send or take something.
  template <class Visit>
  void for_each_awaited_peer(Visit visit) const {
    for (const std::size_t head : heads_) visit(*incoming_[head].instruction->peer);
    if (outgoing_.empty()) return;
    if (const shm::Peer* holder = endpoint_->holder_of_pool()) visit(*holder);
    visit(*outgoing_[next_outgoing_].instruction->peer);
  }

 private:
  /// A message in shared memory that could not be completed at once.
  struct Transit {
    const Instruction* instruction;
    Range part;  // of the instruction's bytes
    std::size_t done;
    std::size_t next_from_peer = 0;  // an index of `incoming_`, or 0 for none
  };

  std::span<const std::byte> bytes_of(const Transit& outgoing) const {
    return {workspace_.address(outgoing.instruction->work.left, outgoing.part.offset),
            outgoing.part.count};
  }

  void send(const Instruction& instruction, Range part);
  void receive(const Instruction& instruction, Range part, int polls);
  bool push(Transit& message);
  bool awaits_shuttle(const Transit& outgoing, int polls);
  bool pass_on(Transit& incoming, const shm::Slot& slot);
  void retire_if_sent();
  bool pull(Transit& message);
  void make_room(std::size_t messages);
  void enqueue(const Transit& incoming);
  bool stream(int polls);
  const Instruction* repeat(const Instruction& loop);

  const Instruction* next_ = nullptr;
  Stamp stamp_ = 0;
  bool in_transit_ = false;  // some message of this round is in a queue or with MPI
  std::size_t room_ = 0;     // in the queues
  shm::Endpoint* endpoint_;
  Workspace workspace_;
  std::size_t tick_ = 0;
  std::size_t tile_ = 0;

  std::vector<Transit> outgoing_;
  std::size_t next_outgoing_ = 0;
  int looks_for_shuttle_ = 0;
  std::vector<Transit> incoming_;
  /// Messages from one peer arrive in order. These are the first unfinished ones of each.
  std::vector<std::size_t> heads_;
  MpiMessages mpi_;
  std::uint64_t moves_ = 0;
};

}  // namespace xorcube
