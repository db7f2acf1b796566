// The last rank works out a table of squares, and sends it to all the others.
#include <cstdio>
#include <vector>

#include <xorcube/xorcube.hpp>

constexpr long entries = 100'000;

std::vector<long> squares() {
  std::vector<long> table(entries);
  for (long i = 0; i < entries; ++i) table[i] = i * i;
  return table;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};

  const xorcube::Root root{cube.size() - 1};
  std::vector<long> table = cube.rank() == root.rank ? squares() : std::vector<long>(entries);
  cube.broadcast(table, root);

  const bool right = table == squares();
  if (cube.rank() == 0)
    std::printf("%ld squares from rank %d, up to %ld\n", entries, root.rank, table.back());
  MPI_Finalize();
  return right ? 0 : 1;
}
