#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

#include "transport/communicator.hpp"
#include "transport/mismatch.hpp"

namespace xorcube {

/// The point-to-point messages of one round that go through MPI.
class MpiMessages {
 public:
  explicit MpiMessages(const Communicator& communicator);

  void send(int peer, const std::byte* data, std::size_t bytes, Stamp stamp);
  void receive(int peer, std::byte* data, std::size_t bytes, Stamp stamp);

  bool pending() const { return !messages_.empty(); }
  /// Both throw if a message is not the one expected.
  bool test() { return complete(false); }
  void wait() { complete(true); }

  /// After `test` has said no: a rank whose message has not completed.
  int awaited_peer() const { return messages_.back().peer; }

  /// Lets MPI move the program's own messages, which a wait in shared memory would stall.
  void nudge() const;

  /// Ends the pending messages, so that none touches a buffer after its call has failed. False if a
  /// send, which cannot be cancelled, has not been taken within a second.
  bool abandon();

 private:
  struct Pending {
    int peer;
    int bytes;
    int tag;
    bool is_send;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  Address address_of(int rank, Stamp stamp) const;
  bool complete(bool block);

  MPI_Comm communicator_;
  std::span<const Address> addresses_;
  int rank_;
  Stamp tag_mask_;
  std::vector<Pending> messages_;
};

}  // namespace xorcube
