// The three commonest collectives on many ranks: a real cluster, or one that SimGrid simulates.
#include "grid.hpp"

namespace xorcube::bench {
namespace {

Results run(Cube& cube) {
  // A simulation holds all ranks' buffers in one process.
  const auto sizes = std::span{grid}.first(cube.size() > 64 ? grid.size() - 1 : grid.size());
  Results results;
  for (const std::string_view operation : {"allreduce", "reduce", "broadcast"}) {
    const std::vector<Cell> cells = time_against_mpi(cube, operation, sizes);
    results.cells.insert(results.cells.end(), cells.begin(), cells.end());
  }
  results.targets = {{"mean", mean_speedup(results.cells), Target::Bound::at_least, 1.5},
                     {"worst cell", worst_speedup(results.cells), Target::Bound::at_least, 0.9}};
  return results;
}

const Registration registration{{"scale", "allreduce, reduce and broadcast on many ranks", run}};

}  // namespace
}  // namespace xorcube::bench
