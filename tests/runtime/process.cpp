// Scenarios that end the process, or change it for good: process SCENARIO
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <vector>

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
  cube.allreduce(data, data, std::plus{});
  cube.allreduce(data, data, std::plus{});
  return counts_ranks(cube);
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

bool times_out_while_sending() {
  Cube cube{MPI_COMM_WORLD, {.transport = xorcube::Transport::mpi, .timeout = 0.05}};
  std::vector<char> data(1 << 20);
  try {
    if (cube.rank() == 0) cube.broadcast(data, xorcube::Root{0});
  } catch (const xorcube::Error&) {
    return false;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return false;
}

/// Needs 4 GiB a rank, so it is run on request.
bool passes_two_to_the_31() {
  Cube cube{MPI_COMM_WORLD};
  std::vector<unsigned char> data((std::size_t{1} << 31) + 8, cube.rank() == 0 ? 7 : 0);
  cube.broadcast(data, xorcube::Root{0});
  cube.allreduce(data, data, std::plus{});
  const auto sum = static_cast<unsigned char>(7 * cube.size());
  return std::ranges::count(data, sum) == std::ssize(data);
}

/// More than a process can have communicators at once. Takes half a minute, so it is run on
/// request.
bool makes_many_cubes() {
  const auto peak_after = [](int cubes) {
    for (int i = 0; i < cubes; ++i) Cube{MPI_COMM_WORLD}.barrier();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const long kibibytes = peak_after(1000);
  return peak_after(69'000) < kibibytes + 1024;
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
  if (scenario == "stuck-send") passed = times_out_while_sending();
  if (scenario == "huge") passed = passes_two_to_the_31();
  if (scenario == "many-cubes") passed = makes_many_cubes();
  MPI_Finalize();
  return passed ? 0 : 1;
}
