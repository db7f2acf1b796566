// Measures one class of link on one pair of ranks. All of these are collective, and all ranks get
// the result.
//
// The other ranks wait in a broadcast from the pair's leader: they send nothing until it is done.
#pragma once

#include <compare>
#include <vector>

#include <xorcube/calibrate.hpp>

#include "calibration/pair_probe.hpp"

namespace xorcube::calibration {

struct LinkKind {
  LinkClass link_class;
  Transport transport;

  auto operator<=>(const LinkKind&) const = default;
};

inline LinkKind kind_of(const Cube& cube, int rank, int other) {
  return {cube.link_class(rank, other), cube.transport(rank, other)};
}

/// A few pairs joined by that kind of link, spread over the cube; none if it has no such link.
std::vector<Pair> sample_pairs(Cube& cube, LinkKind kind);

/// The one of median speed, so that a faulty host does not speak for its class.
Pair typical_pair(Cube& cube, const std::vector<Pair>& pairs, const CalibrationOptions& options);

Measurements measure_sizes(Cube& cube, Pair pair, const CalibrationOptions& options);

/// What each further short message, sent and received, adds to a round of the pair's leader.
double measure_gap(Cube& cube, Pair pair);

}  // namespace xorcube::calibration
