#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/fabric.hpp"
#include "runtime/workspace.hpp"
#include "transport/mpi_messages.hpp"

namespace xorcube {

/// Runs one task at a time, over whichever transport each edge has. It never blocks.
class Executor {
 public:
  enum class State : std::uint8_t { finished, awaiting_memory, awaiting_mpi };

  explicit Executor(const Fabric& fabric);

  /// The task's plan and buffers must last until it has finished.
  void start(const Task& task);

  /// Does all that can be done now. After `awaiting_mpi`, the caller completes `mpi()`.
  State advance();

  MpiMessages& mpi() { return mpi_; }
  /// Grows whenever data moves.
  std::uint64_t moves() const { return moves_; }

  /// Calls `visit` with each peer in shared memory that has yet to send or take something.
  template <class Visit>
  void for_each_awaited_peer(Visit visit) const {
    for (const Incoming& message : incoming_) visit(*message.from);
    if (next_outgoing_ < outgoing_.size()) visit(*outgoing_[next_outgoing_].to);
  }

 private:
  struct Outgoing {
    shm::Peer* to;
    std::span<const std::byte> message;
    std::size_t done;
  };

  struct Incoming {
    shm::Peer* from;
    const Step* step;
    std::size_t skipped;  // bytes of the step's slices that earlier ticks have dealt with
    std::size_t bytes;
    std::size_t done;
  };

  template <class Visit>
  void for_each_active(const std::vector<Step>& steps, Visit visit) const;
  void post_messages();
  bool stream();
  bool push();
  bool pull();
  bool next_tick();

  const Fabric& fabric_;
  shm::Endpoint* endpoint_;
  MpiMessages mpi_;
  Workspace workspace_;

  Stamp stamp_ = 0;
  std::span<const Pass> passes_;  // those not yet finished
  std::size_t repetition_ = 0;
  const Round* round_ = nullptr;  // null when finished
  std::size_t tick_ = 0;

  std::vector<Outgoing> outgoing_;
  std::size_t next_outgoing_ = 0;
  std::vector<Incoming> incoming_;
  std::uint64_t moves_ = 0;
};

}  // namespace xorcube
