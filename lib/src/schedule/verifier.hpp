// Runs the schedules of all ranks on symbols instead of numbers, in one process.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "schedule/builder.hpp"
#include "schedule/expressions.hpp"

namespace xorcube {

/// What an element holds: an expression over element `index` of some ranks' inputs.
struct Symbol {
  static constexpr Expressions::Id unwritten = -1;

  Expressions::Id expression = unwritten;
  std::uint32_t index = 0;
};

struct Claims {
  bool cube_edges = false;
  bool one_port = false;
  /// Says which ranks a network other than the cube joins.
  std::function<bool(int from, int to)> is_edge;
};

/// Returns each rank's output. Throws an Error for a deadlock, lengths that differ, a slice out of
/// bounds, a read of unwritten memory, a write to the input, a race between the messages of a
/// round, operands from different positions, or a broken claim.
///
/// The step of a meeting gives ((left right) (corner dimension)), so `expressions` then needs an
/// operand for every corner.
std::vector<std::vector<Symbol>> run_symbolically(std::span<const Schedule> schedules,
                                                  std::span<const Viewpoint> viewpoints,
                                                  const Claims& claims, Expressions& expressions);

}  // namespace xorcube
