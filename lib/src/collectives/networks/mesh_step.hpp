#pragma once

#include <span>

#include <xorcube/embedding.hpp>

#include "schedule/builder.hpp"

namespace xorcube {

/// Every rank sends part of its input `distance` places along `axis`, into part of the output.
struct MeshShift {
  int axis = 0;
  int distance = 0;
  Range from;
  Range to;
};

/// Block 2a of a buffer belongs to the neighbour before on axis a, and block 2a + 1 to the one
/// after.
std::vector<MeshShift> shifts_to_all_neighbours(int axes, std::size_t block);

/// The shifts in one round, each message straight to its rank.
Schedule step_on_mesh(const Embedding& mesh, std::span<const MeshShift> shifts,
                      Viewpoint viewpoint);

/// The same over the snake's edges alone, for parts of one length on all ranks.
Schedule step_on_line(const Embedding& mesh, std::span<const MeshShift> shifts,
                      Viewpoint viewpoint);

}  // namespace xorcube
