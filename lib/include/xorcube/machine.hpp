// A machine that exists only on paper, for explain and predict. Neither needs MPI to be running.
#pragma once

#include <cstdint>
#include <string_view>

#include <xorcube/detail/api.hpp>
#include <xorcube/profile.hpp>

namespace xorcube {

inline constexpr int most_predicted_ranks = 1 << 20;

enum class Network : std::uint8_t {
  complete,   ///< every pair has a link of its own, as the library assumes when it runs
  hypercube,  ///< only ranks that differ in one bit are joined
  bus,        ///< all ranks share one line, which carries one message at a time
  // These route messages from one rank to the next, over links that others share.
  ring,
  mesh,   ///< of two dimensions, as nearly square as the ranks allow
  torus,  ///< likewise
  ccc,    ///< cube-connected cycles
};

XORCUBE_API std::string_view name_of(Network network);

/// Throws an Error that lists the names.
XORCUBE_API Network network_named(std::string_view name);

struct Machine {
  Profile profile;
  Network network = Network::complete;
  /// Ranks fill the nodes in order. 0 keeps to the links that the profile has measured: as many to
  /// a node as it had, or all on one node if it has no network link. Only a complete network
  /// and a hypercube take more than 1.
  int ranks_per_node = 0;
  Transport transport = Transport::shm;  ///< within a node, unless the profile has only the other
};

}  // namespace xorcube
