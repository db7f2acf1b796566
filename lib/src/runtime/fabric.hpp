#pragma once

#include <functional>
#include <memory>

#include <xorcube/settings.hpp>

#include "topology/placement.hpp"
#include "transport/communicator.hpp"
#include "transport/shared_memory.hpp"

namespace xorcube {

/// The ranks of a cube, what they have agreed on, and the means by which they reach each other.
struct Fabric {
  /// Collective. `read_settings` runs on rank 0 only; if it throws, all ranks do.
  static Fabric join(Communicator communicator, const std::function<Settings()>& read_settings,
                     const Site& here);

  /// Collective over `members`, which are some of these ranks.
  Fabric for_part(Communicator members) const;
  /// Collective: the fabric of the ranks with the same colour.
  Fabric split(int colour, int key) const { return for_part(communicator.split(colour, key)); }

  int rank() const { return communicator.rank(); }
  Transport within_nodes() const { return memory ? Transport::shm : Transport::mpi; }
  shm::Peer* shared_peer(int peer) const { return memory ? memory->peer(peer) : nullptr; }
  shm::Endpoint* endpoint() const { return memory ? memory->endpoint() : nullptr; }

  Communicator communicator;
  Settings settings;
  Site here;
  Placement placement;
  std::unique_ptr<SharedMemory> memory;
  /// These two come from the outermost cube, which knows of more ranks than its parts.
  bool crowded = false;
  bool reports = false;
};

/// The site of this rank, with its node named as MPI names it.
Site site_of_this_rank();

}  // namespace xorcube
