#pragma once

#include <xorcube/cube.hpp>

namespace xorcube {

/// The bytes that every rank can still take if all do: an equal part of what its node and its
/// control groups have free, within its own limit of address space. Collective.
double free_memory_per_rank(Cube& cube);

}  // namespace xorcube
