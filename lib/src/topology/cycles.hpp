#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "topology/gray.hpp"

namespace xorcube {

/// Cube-connected cycles on the 2^d ranks of a cube: a subgraph of it, of degree three at most.
///
/// The low dimensions of a rank give its position on a cycle, by the Gray code, and the others say
/// which cycle. Position i of every cycle keeps one lateral edge: the cube's, across the i-th of
/// those other dimensions. Cycles are as short as a power of two can be while giving each such
/// dimension a position. So 8 ranks form 4 cycles of 2, and 32 form 8 cycles of 4.
class CubeConnectedCycles {
 public:
  explicit CubeConnectedCycles(int dimensions);

  int size() const { return 1 << dimensions_; }
  int cycle_dimensions() const { return cycle_dimensions_; }
  int cycle_length() const { return 1 << cycle_dimensions_; }
  /// The positions below this have a lateral edge.
  int lateral_dimensions() const { return dimensions_ - cycle_dimensions_; }

  int cycle_of(int rank) const { return rank >> cycle_dimensions_; }
  int position_of(int rank) const { return gray_position(rank % cycle_length()); }
  /// `position` is taken round the cycle.
  int rank_at(int cycle, int position) const;

  int along_cycle(int rank, int distance) const {
    return rank_at(cycle_of(rank), position_of(rank) + distance);
  }
  std::optional<int> lateral(int rank) const;

  bool is_edge(int a, int b) const;
  /// Each once, the lower rank first.
  std::vector<std::pair<int, int>> edges() const;
  /// A path with both ends: one way round, crossing lateral edges until the cycle is right, and
  /// then the shorter way to the position.
  std::vector<int> route(int from, int to) const;

 private:
  std::vector<int> route_one_way(int from, int to, int way) const;

  int dimensions_;
  int cycle_dimensions_ = 0;
};

}  // namespace xorcube
