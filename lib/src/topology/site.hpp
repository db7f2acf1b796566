// Where one rank runs, as hwloc sees it.
#pragma once

#include <compare>
#include <cstdint>

#include <xorcube/link.hpp>

struct hwloc_topology;
struct hwloc_bitmap_s;

namespace xorcube {

/// A socket, NUMA domain or cache is named by its lowest processor. Sites sort by locality.
struct Site {
  /// For a rank whose binding spans several of a kind.
  static constexpr int several = -1;

  std::uint64_t host = 0;
  int socket = several;
  int numa = several;
  int cache = several;
  int first_processor = 0;
  int processors = 1 << 20;

  auto operator<=>(const Site&) const = default;
};

LinkClass link_between(const Site& a, const Site& b);

/// The site of a rank that is bound to the processors in `binding`.
Site locate(hwloc_topology* topology, const hwloc_bitmap_s* binding, std::uint64_t host);

/// The site of the calling thread.
Site locate_here(std::uint64_t host);

}  // namespace xorcube
