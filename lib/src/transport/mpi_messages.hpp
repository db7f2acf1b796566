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

  bool pending() const { return !requests_.empty(); }
  /// Both throw if a message is not the one expected.
  bool test();
  void wait();

  /// A rank whose message has not completed.
  int awaited_peer() const;

  /// Lets MPI move the program's own messages, which a wait in shared memory would stall.
  void nudge() const;

  /// Forgets the pending messages, so that none writes to a buffer after its call has failed.
  void abandon();

 private:
  struct Expected {
    int peer;
    int bytes;
    int tag;  // negative for a send
  };

  void finish(int code);

  MPI_Comm communicator_;
  int rank_;
  Stamp tag_mask_;
  std::vector<MPI_Request> requests_;
  std::vector<Expected> expected_;
  std::vector<MPI_Status> statuses_;
};

}  // namespace xorcube
