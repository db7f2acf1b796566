// Checks every collective on a job that spans several nodes: nodes_main NODES COUNT...
// It does without GoogleTest, so that SimGrid can load a copy for each of hundreds of ranks.
#include <cstdio>
#include <string>

#include "support/collective_check.hpp"

namespace {

std::string first_failure(xorcube::Cube& cube, int nodes, std::span<char*> counts) {
  int last_node = 0;
  for (int rank = 0; rank < cube.size(); ++rank)
    last_node = std::max(last_node, cube.node_of(rank));
  if (last_node + 1 != nodes) return "found " + std::to_string(last_node + 1) + " nodes";

  std::string failure;
  for (const char* count : counts) {
    const std::string found = xorcube::test::check_catalogue(cube, std::stoul(count));
    if (failure.empty()) failure = found;
  }
  return failure;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::string failure;
  try {
    xorcube::Cube cube{MPI_COMM_WORLD};
    failure = first_failure(cube, std::stoi(argv[1]), {argv + 2, argv + argc});
  } catch (const std::exception& error) {
    failure = error.what();
  }
  if (!failure.empty()) {
    std::fprintf(stderr, "failed: %s\n", failure.c_str());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return failure.empty() ? 0 : 1;
}
