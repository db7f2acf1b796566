// Rotates 0, 1, 2, … across the ranks, as numpy.roll would rotate it in one process.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

#include <xorcube/xorcube.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};
  constexpr int per_rank = 1000;
  constexpr int distance = 123;
  const int first = cube.rank() * per_rank;

  std::vector<int> block(per_rank);
  std::iota(block.begin(), block.end(), first);
  xorcube::cyclic_shift(cube, block, block, distance);

  std::vector<int> serial(cube.size() * per_rank);
  std::iota(serial.begin(), serial.end(), 0);
  std::rotate(serial.begin(), serial.end() - distance, serial.end());
  const bool right = std::equal(block.begin(), block.end(), serial.begin() + first);
  if (cube.rank() == 0)
    std::printf("%zu numbers moved by %d start at %d\n", serial.size(), distance, block[0]);
  MPI_Finalize();
  return right ? 0 : 1;
}
