// What each operation must produce, and the proof that an algorithm's schedules do.
#pragma once

#include <functional>
#include <vector>

#include "collectives/algorithm.hpp"

namespace xorcube {

/// The schedules of all ranks for one job.
struct Ensemble {
  using Streams = std::function<bool(int rank, int peer)>;

  /// For any operation whose shape is the same on all ranks.
  Ensemble(const Algorithm& algorithm, const Shape& shape, const Tuning& tuning, bool in_place,
           const Streams& streams);

  std::vector<Viewpoint> viewpoints;
  std::vector<Schedule> schedules;
};

/// Throws an Error unless the schedules are sound, keep the algorithm's claims, and leave the right
/// symbols in every output. Where the algorithm is open to an operator with no freedom, that is the
/// one expression tree; otherwise, the right operands in an order that the operator allows.
void verify(const Algorithm& algorithm, const Shape& shape, const Ensemble& ensemble);

}  // namespace xorcube
