// Times the cube's edges as a collective loads them: all pairs of a dimension at once.
#pragma once

#include <map>

#include <xorcube/calibrate.hpp>

#include "calibration/link_probe.hpp"

namespace xorcube::calibration {

struct LoadedEdges {
  /// The dimension in which most edges of a kind were busy together, and their median time.
  struct Crowd {
    std::size_t ranks = 0;
    double seconds = 0;
  };

  EdgeTimes times;
  std::map<LinkKind, Crowd> crowds;

  /// The link's time in its crowd over its time alone; 1 if it was never in one.
  double contention_of(const Link& link) const;
};

/// Collective. Only rank 0 gets the result.
LoadedEdges load_edges(Cube& cube, std::size_t bytes);

}  // namespace xorcube::calibration
