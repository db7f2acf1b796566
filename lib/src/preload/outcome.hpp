// What became of each intercepted call, and the tally of it that XORCUBE_REPORT prints.
#pragma once

#include <cstdint>

#include "collectives/operation.hpp"

namespace xorcube::preload {

/// All but the first are reasons for passing a call on to the MPI library.
enum class Outcome : std::uint8_t {
  taken,
  empty,
  invalid_argument,
  unusual_reduction,
  too_long,
  inter_communicator,
  other_job,
  too_many_communicators,
  being_freed,
  gpu_aware,
  not_started,
};

/// Set while MPI starts, before there are other threads to read it.
inline bool is_tallying = false;

void add_to_tally(Operation operation, Outcome outcome);
/// Collective over MPI_COMM_WORLD. Rank 0 prints the sums over all ranks.
void print_tally();

}  // namespace xorcube::preload
