// Integrates 4 / (1 + x²) from 0 to 1: each rank sums some strips, and rank 0 gets the total.
#include <array>
#include <cmath>
#include <cstdio>

#include <xorcube/xorcube.hpp>

constexpr int strips = 1'000'000;

double area(int first, int step) {
  double sum = 0;
  for (int i = first; i < strips; i += step) {
    const double x = (i + 0.5) / strips;
    sum += 4 / (1 + x * x) / strips;
  }
  return sum;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};

  const std::array part{area(cube.rank(), cube.size())};
  std::array pi{0.0};
  cube.reduce(part, pi, std::plus{}, xorcube::Root{0});

  const bool right = cube.rank() != 0 || std::abs(pi[0] - area(0, 1)) < 1e-11;
  if (cube.rank() == 0) std::printf("pi is %.10f from %d strips\n", pi[0], strips);
  MPI_Finalize();
  return right ? 0 : 1;
}
