// Turns the lengths of records into the offsets at which they start.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include <xorcube/xorcube.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};
  constexpr long per_rank = 10'000;

  std::vector<long> serial(cube.size() * per_rank);
  std::ranges::generate(serial, [random = std::mt19937{1}]() mutable { return 1 + random() % 80; });
  const auto own = serial.begin() + cube.rank() * per_rank;

  const std::vector<long> lengths(own, own + per_rank);
  std::vector<long> offsets(per_rank);
  xorcube::exclusive_scan(cube, lengths, offsets, 0L, std::plus{});

  std::exclusive_scan(serial.begin(), serial.end(), serial.begin(), 0L);
  const bool right = std::equal(offsets.begin(), offsets.end(), own);
  if (cube.rank() == cube.size() - 1) {
    std::printf("the last of %zu records starts at %ld\n", serial.size(), offsets.back());
  }
  MPI_Finalize();
  return right ? 0 : 1;
}
