// Sorts random keys: afterwards rank 0 has the smallest block, rank 1 the next, and so on.
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

#include <xorcube/xorcube.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};
  constexpr long per_rank = 10'000;

  std::vector<std::size_t> serial(cube.size() * per_rank);
  std::ranges::generate(serial, std::mt19937{1});
  const auto own = serial.begin() + cube.rank() * per_rank;

  std::vector<std::size_t> keys(own, own + per_rank);
  xorcube::sort(cube, keys, xorcube::Options{.algorithm = "bitonic"});

  std::ranges::sort(serial);
  const bool right = std::equal(keys.begin(), keys.end(), own);
  if (cube.rank() == 0) std::printf("%zu keys, the smallest %zu\n", serial.size(), keys[0]);
  MPI_Finalize();
  return right ? 0 : 1;
}
