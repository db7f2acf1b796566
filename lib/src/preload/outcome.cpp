#include "preload/outcome.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>
#include <utility>

namespace xorcube::preload {
namespace {

constexpr std::array<std::pair<Operation, std::string_view>, 9> calls{{
    {Operation::allgather, "MPI_Allgather"},
    {Operation::allreduce, "MPI_Allreduce"},
    {Operation::alltoall, "MPI_Alltoall"},
    {Operation::barrier, "MPI_Barrier"},
    {Operation::broadcast, "MPI_Bcast"},
    {Operation::exscan, "MPI_Exscan"},
    {Operation::reduce, "MPI_Reduce"},
    {Operation::reduce_scatter, "MPI_Reduce_scatter_block"},
    {Operation::scan, "MPI_Scan"},
}};

std::string_view describe(Outcome outcome) {
  switch (outcome) {
    case Outcome::taken: return "taken";
    case Outcome::empty: return "passed on: no data";
    case Outcome::invalid_argument: return "passed on: an invalid argument";
    case Outcome::unusual_reduction: return "passed on: an unusual datatype for the operator";
    case Outcome::too_long: return "passed on: a block of 2 GiB or more";
    case Outcome::inter_communicator: return "passed on: an inter-communicator";
    case Outcome::other_job: return "passed on: ranks from outside MPI_COMM_WORLD";
    case Outcome::too_many_communicators: return "passed on: too many communicators in use";
    case Outcome::being_freed: return "passed on: a communicator that is being freed";
    case Outcome::gpu_aware: return "passed on: the MPI library accepts GPU memory";
    default: return "passed on: MPI is not running";
  }
}

constexpr std::size_t outcome_count = static_cast<std::size_t>(Outcome::not_started) + 1;
/// A row of outcomes for each call.
std::array<std::uint64_t, calls.size() * outcome_count> tally{};

}  // namespace

void add_to_tally(Operation operation, Outcome outcome) {
  const auto row = std::ranges::find(calls, operation, &decltype(calls)::value_type::first);
  std::uint64_t& cell = tally[(row - calls.begin()) * outcome_count + static_cast<int>(outcome)];
  std::atomic_ref{cell}.fetch_add(1, std::memory_order_relaxed);
}

void print_tally() {
  decltype(tally) sums{};
  PMPI_Reduce(tally.data(), sums.data(), sums.size(), MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) return;

  std::string text =
      fmt::format("xorcube preload (all ranks)\n  {:<26}{:>12}  outcome\n", "call", "calls");
  for (std::size_t cell = 0; cell < sums.size(); ++cell) {
    if (sums[cell] == 0) continue;
    text += fmt::format("  {:<26}{:>12}  {}\n", calls[cell / outcome_count].second, sums[cell],
                        describe(static_cast<Outcome>(cell % outcome_count)));
  }
  std::fputs(text.c_str(), stderr);
}

}  // namespace xorcube::preload
