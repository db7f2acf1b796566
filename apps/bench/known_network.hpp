#pragma once

#include <vector>

#include "benchmark.hpp"

namespace xorcube::bench {

/// Holds a calibration against what rank 0's environment says of a simulated or throttled network:
/// KNOWN_LATENCY in seconds, KNOWN_BANDWIDTH in bytes a second, and KNOWN_SLOW_HOST. Empty if it
/// says nothing. Collective.
std::vector<Target> check_known_network(Cube& cube);

}  // namespace xorcube::bench
