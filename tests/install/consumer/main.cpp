// Writes 1, 2, … 2p to a file, reads it back, and prints the sum.
#include <array>
#include <cstdio>

#include <xorcube/io.hpp>
#include <xorcube/xorcube.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};

  xorcube::io::write(cube, "counting.npy", std::array{2 * cube.rank() + 1, 2 * cube.rank() + 2});
  const auto block = xorcube::io::Reader{cube, "counting.npy"}.read<double>();
  const double sum = xorcube::exact_sum(cube, block);

  if (cube.rank() == 0) std::printf("%g\n", sum);
  MPI_Finalize();
}
