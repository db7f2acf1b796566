// What it costs to make a cube, use it once and drop it.
#include "benchmark.hpp"
#include "race.hpp"

namespace xorcube::bench {
namespace {

Results run(Cube& /*cube*/) {
  const Contender ours = contender([](int) { Cube{MPI_COMM_WORLD}.barrier(); });
  const Contender mpi = contender([](int) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Barrier(copy);
    MPI_Comm_free(&copy);
  });
  const std::vector<double> seconds = race({ours, mpi}, {.calls_per_batch = 10});
  return {{{"make, barrier, destroy", 0, "MPI_Comm_dup", seconds[0], seconds[1]}},
          {{"milliseconds", seconds[0] * 1e3, Target::Bound::at_most, 1}}};
}

const Registration registration{{"setup", "making and dropping a Cube", run}};

}  // namespace
}  // namespace xorcube::bench
