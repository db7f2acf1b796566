// Conway's Life on a torus of ranks: an eight-neighbour stencil with a halo of one cell.
#include <cstdio>
#include <utility>
#include <vector>

#include <xorcube/halo.hpp>

using Board = std::vector<unsigned char>;

constexpr int side = 48;

void advance(xorcube::Halo& halo, Board& now, Board& next) {
  halo.exchange(now);
  for (int i = 0; i < halo.extent(0); ++i) {
    for (int j = 0; j < halo.extent(1); ++j) {
      int alive = 0;
      for (const int di : {-1, 0, 1}) {
        for (const int dj : {-1, 0, 1}) alive += now[halo.index(i + di, j + dj)];
      }
      next[halo.index(i, j)] = alive == 3 || (alive == 4 && now[halo.index(i, j)] != 0) ? 1 : 0;
    }
  }
  std::swap(now, next);
}

/// This rank's part of a glider that has moved `distance` cells along the diagonal.
Board glider(const xorcube::Halo& halo, int distance) {
  Board board(halo.size());
  for (const auto& [row, column] : {std::pair{0, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}}) {
    const auto i = (row + distance) % side - halo.start(0);
    const auto j = (column + distance) % side - halo.start(1);
    if (i >= 0 && i < halo.extent(0) && j >= 0 && j < halo.extent(1)) board[halo.index(i, j)] = 1;
  }
  return board;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};
  xorcube::Mesh mesh{cube, xorcube::Embedding::torus(xorcube::balanced_sides(cube.size(), 2))};
  xorcube::Halo halo{mesh, mesh.share_of({side, side})};

  // A glider moves one cell in four generations.
  constexpr int distance = side + 7;
  Board now = glider(halo, 0);
  Board next(halo.size());
  for (int generation = 0; generation < 4 * distance; ++generation) advance(halo, now, next);

  Board expected = glider(halo, distance);
  halo.exchange(now);
  halo.exchange(expected);
  if (cube.rank() == 0) {
    std::printf("a glider circled a %d x %d torus of dilation %d\n", mesh.side(0), mesh.side(1),
                mesh.embedding().dilation());
  }
  MPI_Finalize();
  return now == expected ? 0 : 1;
}
