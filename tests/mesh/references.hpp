// What normal algorithms and halo exchanges mean, in serial code.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <xorcube/meeting.hpp>

#include "collectives/networks/halo.hpp"
#include "collectives/networks/normal.hpp"
#include "topology/bits.hpp"

namespace xorcube::test {

/// The items of all corners after the pass, from `item_of(rank)`.
template <class ItemOf, class Step>
auto serial_pass(const NormalPass& pass, ItemOf item_of, Step step) {
  const int dimensions = ceil_log2(pass.ranks);
  std::vector<std::optional<decltype(item_of(0))>> items(std::size_t{1} << dimensions);
  for (int rank = 0; rank < pass.ranks; ++rank) items[rank] = item_of(rank);
  for (int turn = 0; turn < dimensions; ++turn) {
    const int dimension = pass.descends ? dimensions - 1 - turn : turn;
    if ((pass.dimensions >> dimension) % 2 == 0) continue;
    const auto before = items;
    for (int corner = 0; corner < std::ssize(items); ++corner) {
      const auto& low = before[corner & ~(1 << dimension)];
      const auto& high = before[corner | (1 << dimension)];
      items[corner] = low && high ? step(*low, *high, Meeting{dimension, corner})
                      : low       ? low
                                  : high;
    }
  }
  return items;
}

/// A rank, and an index in its padded block.
using Cell = std::pair<int, std::size_t>;

inline std::size_t padded_size(const HaloShape& shape, int rank) {
  std::size_t size = 1;
  for (int axis = 0; axis < shape.mesh.axes(); ++axis) {
    const HaloShape::Axis& cuts = shape.axes[axis];
    size *= cuts.extent_at(shape.mesh.coordinate(rank, axis)) + 2 * cuts.width;
  }
  return size;
}

/// The cell whose value `cell` has after an exchange.
inline Cell source_of(const HaloShape& shape, Cell cell) {
  std::vector<int> point = shape.mesh.coordinates(cell.first);
  std::size_t rest = cell.second;
  std::size_t index = 0;
  std::size_t stride = 1;
  int axes_outside = 0;
  for (int axis = shape.mesh.axes(); axis-- > 0;) {
    const auto& [starts, width] = shape.axes[axis];
    const std::size_t extent = shape.axes[axis].extent_at(point[axis]);
    const std::size_t local = rest % (extent + 2 * width) - width;
    rest /= extent + 2 * width;
    axes_outside += local >= extent ? 1 : 0;

    const std::size_t whole = starts.back();
    std::size_t global = starts[point[axis]] + local;
    if (shape.mesh.periodic(axis) && whole != 0) global = (global + width * whole) % whole;
    if (global >= whole) return cell;
    point[axis] = static_cast<int>(std::ranges::upper_bound(starts, global) - starts.begin()) - 1;
    index += (global - starts[point[axis]] + width) * stride;
    stride *= shape.axes[axis].extent_at(point[axis]) + 2 * width;
  }
  return axes_outside > 1 && !shape.corners ? cell : Cell{shape.mesh.rank_at(point), index};
}

}  // namespace xorcube::test
