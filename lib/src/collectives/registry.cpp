// The catalogue. A line here is all that a new algorithm needs, to be verified, priced and tested.
#include <array>

#include "collectives/algorithm.hpp"

// clang-format off
#define XORCUBE_ALGORITHMS(X)           \
  X(allreduce_recursive_doubling)       \
  X(allreduce_recursive_multiplying)    \
  X(allreduce_halving_doubling)         \
  X(allreduce_radix_halving_doubling)   \
  X(allreduce_tree)                     \
  X(allreduce_pairwise)                 \
  X(reduce_binomial)                    \
  X(reduce_knomial)                     \
  X(reduce_halving_gather)              \
  X(reduce_pairwise)                    \
  X(reduce_scatter_halving)             \
  X(reduce_scatter_pairwise)            \
  X(broadcast_binomial)                 \
  X(broadcast_knomial)                  \
  X(broadcast_kary)                     \
  X(broadcast_scatter_allgather)        \
  X(broadcast_two_tree)                 \
  X(scan_hypercube)                     \
  X(scan_sweep)                         \
  X(scan_step_doubling)                 \
  X(scan_halving_doubling)              \
  X(scan_pairwise)                      \
  X(scan_chain)                         \
  X(exscan_hypercube)                   \
  X(exscan_sweep)                       \
  X(exscan_step_doubling)               \
  X(exscan_halving_doubling)            \
  X(exscan_pairwise)                    \
  X(exscan_chain)                       \
  X(shift_direct)                       \
  X(shift_cube_edges)                   \
  X(allgather_doubling)                 \
  X(allgather_ring)                     \
  X(allgather_pairwise)                 \
  X(gather_binomial)                    \
  X(gather_knomial)                     \
  X(gather_direct)                      \
  X(scatter_binomial)                   \
  X(scatter_knomial)                    \
  X(scatter_direct)                     \
  X(alltoall_pairwise)                  \
  X(alltoall_dimension_exchange)        \
  X(alltoallv_pairwise)                 \
  X(exchange_direct)                    \
  X(transfer_direct)
// clang-format on

namespace xorcube {

#define XORCUBE_DECLARE(name) extern const Algorithm name;
#define XORCUBE_ADDRESS(name) &(name),

XORCUBE_ALGORITHMS(XORCUBE_DECLARE)

std::span<const Algorithm* const> all_algorithms() {
  static constexpr std::array algorithms{XORCUBE_ALGORITHMS(XORCUBE_ADDRESS)};
  return algorithms;
}

}  // namespace xorcube
