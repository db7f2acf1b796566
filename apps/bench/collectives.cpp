// The collectives beside MPI's, on real ranks.
#include <fmt/format.h>

#include "grid.hpp"

namespace xorcube::bench {
namespace {

constexpr auto at_least = Target::Bound::at_least;

Results time_all(Cube& cube, std::span<const std::size_t> sizes) {
  // Where the data goes through MPI anyway, or ranks wait for a processor, the aim is to lose
  // nothing.
  const bool fast_path =
      cube.transport(0, cube.size() - 1) == Transport::shm && !cube.oversubscribed();
  Results results;
  for (const std::string_view operation : grid_operations) {
    const std::vector<Cell> cells = time_against_mpi(cube, operation, sizes);
    results.cells.insert(results.cells.end(), cells.begin(), cells.end());
    results.targets.push_back({fmt::format("mean of {}", operation), mean_speedup(cells), at_least,
                               fast_path ? 2 : 0.95});
  }
  if (fast_path) {
    results.targets.push_back({"mean of all", mean_speedup(results.cells), at_least, 3});
    results.targets.push_back({"worst cell", worst_speedup(results.cells), at_least, 1});
  }
  return results;
}

const Registration on_grid{{"collectives", "nine collectives on doubles, from 8 B to 16 MiB",
                            [](Cube& cube) { return time_all(cube, grid); }}};

const Registration off_grid{{"collectives-odd", "the same at sizes between those", [](Cube& cube) {
                               return Results{time_all(cube, between_grid).cells};
                             }}};

}  // namespace
}  // namespace xorcube::bench
