#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "topology/placement.hpp"
#include "transport/communicator.hpp"
#include "transport/endpoint.hpp"

namespace xorcube {

/// A cube's segment on this node, and this rank's endpoint in it. The segment has no name once all
/// ranks have attached, so it goes with the last of them however they end.
class SharedMemory {
 public:
  /// Collective. Null on all ranks if any cannot get its memory. `token` is the same on the ranks
  /// of a node, and unique to this cube.
  static std::unique_ptr<SharedMemory> attach(const Communicator& communicator,
                                              const Placement& placement, std::uint64_t token);

  SharedMemory() = default;
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  /// Null for a rank on another node.
  shm::Peer* peer(int rank) const { return peers_[rank]; }
  /// Null for a rank that is alone on its node.
  shm::Endpoint* endpoint() const { return endpoint_.get(); }

 private:
  bool map(int file, const shm::Layout& layout, int me);

  std::span<std::byte> segment_;
  std::size_t owned_bytes_ = 0;
  std::unique_ptr<shm::Endpoint> endpoint_;
  std::vector<shm::Peer*> peers_;
};

}  // namespace xorcube
