// Scenarios that end the process, or change it for good: process SCENARIO
#include <sys/resource.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <string_view>

#include <xorcube/cube.hpp>

namespace {

using xorcube::Cube;

std::optional<Cube> destroyed_at_exit;

bool counts_ranks(Cube& cube) { return cube.allreduce(1L, std::plus{}) == cube.size(); }

/// One rank cannot grow a file, which is how a full /dev/shm looks to it.
bool falls_back_to_mpi() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const rlimit tiny{4096, 4096};
  if (rank == 0) {
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
  }
  Cube cube{MPI_COMM_WORLD};
  return cube.transport(1, 2) == xorcube::Transport::mpi && counts_ranks(cube);
}

bool makes_calls_to_report() {
  setenv("XORCUBE_REPORT", "1", 1);
  Cube cube{MPI_COMM_WORLD};
  std::array data{1.0};
  cube.broadcast(data, xorcube::Root{1}, {"two-tree"});
  return counts_ranks(cube) && counts_ranks(cube) && counts_ranks(cube);
}

bool unwinds_past_a_request() {
  Cube cube{MPI_COMM_WORLD};
  try {
    if (cube.rank() == 0) {
      const xorcube::Request never_joined = cube.ibarrier();
      throw xorcube::Error{"gives up"};
    }
  } catch (const xorcube::Error&) {
    return false;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const std::string_view scenario = argv[1];
  bool passed = false;
  if (scenario == "outlives-mpi") passed = counts_ranks(destroyed_at_exit.emplace(MPI_COMM_WORLD));
  if (scenario == "no-shared-memory") passed = falls_back_to_mpi();
  if (scenario == "report") passed = makes_calls_to_report();
  if (scenario == "unwinding") passed = unwinds_past_a_request();
  MPI_Finalize();
  return passed ? 0 : 1;
}
