// The Walsh–Hadamard transform across ranks, on the cube and on cube-connected cycles.
#include <bit>
#include <cstdio>

#include <xorcube/normal.hpp>

long hadamard(xorcube::Cube& cube, long x, xorcube::NormalOptions options = {}) {
  const auto butterfly = [](long low, long high, xorcube::Meeting at) {
    return at.is_high() ? low - high : low + high;
  };
  return xorcube::descend(cube, x, butterfly, options);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube world{MPI_COMM_WORLD};
  // A butterfly needs a power of two of ranks, so split them as their number splits into bits.
  xorcube::Cube cube =
      world.split(std::countl_zero(static_cast<unsigned>(world.rank() ^ world.size())));
  const auto sample = [](long index) { return index * index + 1; };

  const long on_cube = hadamard(cube, sample(cube.rank()));
  const long on_cycles = hadamard(cube, sample(cube.rank()), {.on_cycles = true});

  long serial = 0;
  for (int index = 0; index < cube.size(); ++index) {
    const bool negative = std::popcount(static_cast<unsigned>(index & cube.rank())) % 2 != 0;
    serial += negative ? -sample(index) : sample(index);
  }
  if (world.rank() == 0) std::printf("the first of %d coefficients is %ld\n", cube.size(), on_cube);
  MPI_Finalize();
  return on_cube == serial && on_cycles == serial ? 0 : 1;
}
