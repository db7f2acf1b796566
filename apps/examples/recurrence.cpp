// A room follows the temperature outside: x[i] = 0.999·x[i−1] + 0.001·outside[i].
#include <cmath>
#include <cstdio>
#include <vector>

#include <xorcube/xorcube.hpp>

constexpr double kept = 0.999;
constexpr double start = 20;

double inflow(int minute) { return (1 - kept) * (10 + 8 * std::sin(minute / 229.0)); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};
  constexpr int per_rank = 1440;
  const int first = cube.rank() * per_rank;

  std::vector<double> x(per_rank);
  for (int i = 0; i < per_rank; ++i) x[i] = inflow(first + i);
  xorcube::solve_recurrence(cube, kept, x, start, x);

  bool right = true;
  double serial = start;
  for (int minute = 0; minute < first + per_rank; ++minute) {
    serial = kept * serial + inflow(minute);
    if (minute >= first) right = right && std::abs(x[minute - first] - serial) < 1e-10;
  }
  if (cube.rank() == cube.size() - 1)
    std::printf("%.6f degrees after %d minutes\n", x.back(), first + per_rank);
  MPI_Finalize();
  return right ? 0 : 1;
}
