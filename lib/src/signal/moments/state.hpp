// What stands behind a Moments.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <xorcube/moments.hpp>

#include "signal/moments/deal.hpp"
#include "signal/moments/held_samples.hpp"

namespace xorcube::signal {
namespace higher_order {

/// One rank's entries of one order, from 2 up.
struct Holding {
  /// The values start uninitialised.
  Holding(Deal order_deal, int rank);

  /// Null unless the entry is here.
  const double* find(std::uint64_t index) const;
  /// The whole packed array. Collective.
  std::vector<double> gather(Cube& cube) const;

  Deal deal;
  std::vector<Run> runs;
  std::vector<std::size_t> offsets;  ///< of the runs in `values`
  std::unique_ptr<double[]> memory;
  std::span<double> values;
};

/// For a problem that is known to fit in memory. Collective.
Moments estimate(Cube& cube, const Blocks& blocks, const Problem& problem, Partition wanted);

}  // namespace higher_order

struct Moments::State {
  const higher_order::Holding& holding(int order) const { return holdings[order - 2]; }
  /// Throws unless the estimates have that order.
  void require_order(int order) const;
  /// Likewise, or unless the cube has the ranks that computed them.
  void require_order(const Cube& cube, int order) const;

  higher_order::Problem problem;
  Partition partition;
  int rank;
  int ranks;
  double mean = 0;
  std::vector<higher_order::Holding> holdings = {};
};

}  // namespace xorcube::signal
