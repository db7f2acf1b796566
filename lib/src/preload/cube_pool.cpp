#include "preload/cube_pool.hpp"

#include <algorithm>
#include <utility>

namespace xorcube::preload {
namespace {

/// Each member becomes its maximum over the ranks.
struct Ballot {
  std::int64_t highest_idle_id;
  std::int64_t minus_lowest_idle_id;
  std::int64_t is_full;
  std::int64_t new_id;
};

}  // namespace

CubePool::Loan CubePool::lend(MPI_Comm communicator) {
  int rank = 0;
  int size = 0;
  PMPI_Comm_rank(communicator, &rank);
  PMPI_Comm_size(communicator, &size);
  // Comparing groups would take Open MPI p² steps.
  std::uint64_t group = mix(mix(1, rank), world_.rank());
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, &group, 1, MPI_UINT64_T, MPI_BXOR, communicator),
            "MPI_Allreduce");

  Loan idle;
  std::unique_lock lock{mutex_};
  const auto found = std::ranges::find_if(idle_, [&](const Loan& loan) {
    const Fabric& fabric = loan.cube->fabric();
    return loan.group == group && fabric.rank() == rank && fabric.placement.size() == size;
  });
  if (found != idle_.end()) {
    idle = std::move(*found);
    idle_.erase(found);
  }
  const std::int64_t own_id = ++latest_id_ * world_.placement.size() + world_.rank();
  const bool is_full = ++lent_ > most_lent || next_tag_ > highest_tag_ - most_lent;
  Ballot ballot{idle.id, -idle.id, is_full ? 1 : 0, own_id};
  lock.unlock();

  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, &ballot, sizeof ballot / sizeof(std::int64_t), MPI_INT64_T,
                           MPI_MAX, communicator),
            "MPI_Allreduce");
  if (ballot.is_full != 0) {
    take_back(std::move(idle));
    return {};
  }
  // Ranks may have kept different cubes, or none. One that all have kept has just these ranks.
  if (idle.cube && ballot.highest_idle_id == -ballot.minus_lowest_idle_id) return idle;
  idle = {};
  return {std::make_unique<Engine>(world_.for_part(carrier_.share_with(communicator, next_tag_++))),
          group, ballot.new_id};
}

void CubePool::take_back(Loan loan) {
  const std::scoped_lock lock{mutex_};
  --lent_;
  if (!loan.cube || loan.cube->has_failed()) return;
  if (idle_.size() == most_idle) idle_.erase(idle_.begin());
  loan.cube->release_scratch();
  idle_.push_back(std::move(loan));
}

}  // namespace xorcube::preload
