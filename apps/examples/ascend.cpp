// An allreduce of one's own: the least of all ranks' values, and the first rank that has it.
#include <cstdio>

#include <xorcube/normal.hpp>

struct Least {
  double value;
  int rank;
};

Least least_of_all(xorcube::Cube& cube, double value) {
  const auto keep_lesser = [](Least low, Least high, xorcube::Meeting) {
    return high.value < low.value ? high : low;
  };
  return xorcube::ascend(cube, Least{value, cube.rank()}, keep_lesser);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};
  const auto value_of = [](int rank) { return static_cast<double>((5 * rank + 9) % 11); };

  const Least least = least_of_all(cube, value_of(cube.rank()));

  int serial = 0;
  for (int rank = 1; rank < cube.size(); ++rank) {
    if (value_of(rank) < value_of(serial)) serial = rank;
  }
  if (cube.rank() == 0) std::printf("the least value is %g, on rank %d\n", least.value, least.rank);
  MPI_Finalize();
  return least.rank == serial && least.value == value_of(serial) ? 0 : 1;
}
