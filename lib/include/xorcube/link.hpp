#pragma once

#include <cstdint>
#include <string_view>

namespace xorcube {

/// The smallest thing that two ranks share, closest first.
enum class LinkClass : std::uint8_t { shared_cache, numa, socket, node, network };

enum class Transport : std::uint8_t { shm, mpi };

constexpr std::string_view name_of(LinkClass link_class) {
  switch (link_class) {
    case LinkClass::shared_cache: return "shared-cache";
    case LinkClass::numa: return "numa";
    case LinkClass::socket: return "socket";
    case LinkClass::node: return "node";
    default: return "network";
  }
}

constexpr std::string_view name_of(Transport transport) {
  return transport == Transport::shm ? "shm" : "mpi";
}

}  // namespace xorcube
