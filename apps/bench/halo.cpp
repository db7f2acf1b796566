// Halo exchange beside MPI's neighbourhood collectives on a periodic Cartesian communicator.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <xorcube/halo.hpp>

#include "grid.hpp"

namespace xorcube::bench {
namespace {

/// Bytes to each neighbour.
constexpr std::array<std::size_t, 8> face_bytes{64,       256,      1 << 10,   4 << 10,
                                                16 << 10, 64 << 10, 256 << 10, 1 << 20};
constexpr std::array<std::size_t, 4> odd_face_bytes{104, 1800, 21'000, 600'000};

MPI_Comm cartesian(const std::vector<int>& sides) {
  const std::vector periodic(sides.size(), 1);
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, static_cast<int>(sides.size()), sides.data(), periodic.data(), 0,
                  &communicator);
  return communicator;
}

/// On a ring both faces are contiguous, so MPI has nothing to pack.
Cell on_ring(Cube& cube, std::size_t bytes) {
  Mesh mesh{cube, Embedding::ring(cube.size())};
  const std::size_t width = bytes / sizeof(double);
  Halo halo{mesh, {2 * width}, width};
  std::vector<double> block(halo.size(), -1);
  std::vector<double> received(2 * width);
  const std::span own = std::span{block}.subspan(width, 2 * width);
  const auto rewrite = [&] { std::ranges::fill(own, cube.rank()); };

  MPI_Comm ring = cartesian({cube.size()});
  const int count = static_cast<int>(width);
  rewrite();
  const std::vector<double> seconds =
      race({contender([&](int) { halo.exchange(block); }), contender([&](int) {
              MPI_Neighbor_alltoall(own.data(), count, MPI_DOUBLE, received.data(), count,
                                    MPI_DOUBLE, ring);
            })},
           method_for(cube, bytes, rewrite));
  MPI_Comm_free(&ring);

  require_correct(
      cube,
      std::ranges::count(std::span{block}.first(width), *mesh.neighbour(0, -1)) == count &&
          std::ranges::count(std::span{block}.last(width), *mesh.neighbour(0, 1)) == count,
      "a halo exchange");
  return {"halo on a ring", bytes, "MPI_Neighbor_alltoall", seconds[0], seconds[1]};
}

/// The four faces of a square block, in place, as MPI datatypes.
class MpiFaces {
 public:
  MpiFaces(const Halo& halo, const std::vector<int>& sides) : torus_{cartesian(sides)} {
    const auto n = static_cast<int>(halo.extent(0));
    MPI_Type_vector(n, 1, static_cast<int>(halo.stride(0)), MPI_DOUBLE, &column_);
    MPI_Type_commit(&column_);
    counts_ = {n, n, 1, 1};
    types_ = {MPI_DOUBLE, MPI_DOUBLE, column_, column_};
    const auto at = [&](int i, int j) {
      return static_cast<MPI_Aint>(halo.index(i, j) * sizeof(double));
    };
    edges_ = {at(0, 0), at(n - 1, 0), at(0, 0), at(0, n - 1)};
    ghosts_ = {at(-1, 0), at(n, 0), at(0, -1), at(0, n)};
  }
  MpiFaces(const MpiFaces&) = delete;
  MpiFaces& operator=(const MpiFaces&) = delete;
  ~MpiFaces() {
    MPI_Type_free(&column_);
    MPI_Comm_free(&torus_);
  }

  void exchange(double* block) const {
    MPI_Neighbor_alltoallw(block, counts_.data(), edges_.data(), types_.data(), block,
                           counts_.data(), ghosts_.data(), types_.data(), torus_);
  }

 private:
  MPI_Comm torus_;
  MPI_Datatype column_ = MPI_DATATYPE_NULL;
  std::array<int, 4> counts_{};
  std::array<MPI_Datatype, 4> types_{};
  std::array<MPI_Aint, 4> edges_{};
  std::array<MPI_Aint, 4> ghosts_{};
};

/// xorcube fills the corners as well, and MPI does not.
Cell on_torus(Cube& cube, const std::vector<int>& sides, std::size_t n) {
  Mesh mesh{cube, Embedding::torus(sides)};
  Halo halo{mesh, {n, n}};
  std::vector<double> block(halo.size(), -1);
  const auto rewrite = [&] {
    for (std::size_t i = 0; i < n; ++i) std::fill_n(&block[halo.index(i, 0)], n, cube.rank());
  };
  rewrite();
  halo.exchange(block);
  const int diagonal = *mesh.embedding().neighbour(*mesh.neighbour(0, 1), 1, 1);
  require_correct(cube, block.back() == diagonal && std::ranges::count(block, -1) == 0,
                  "a halo exchange");

  const MpiFaces mpi{halo, sides};
  Method method = method_for(cube, n * sizeof(double), rewrite);
  if (method.prepare) method.calls_per_batch = 4;
  const std::vector<double> seconds = race({contender([&](int) { halo.exchange(block); }),
                                            contender([&](int) { mpi.exchange(block.data()); })},
                                           method);
  return {fmt::format("halo on a {} x {} torus", sides[0], sides[1]), n * sizeof(double),
          "MPI_Neighbor_alltoallw", seconds[0], seconds[1]};
}

Results run(Cube& cube) {
  Results results;
  for (const std::size_t bytes : face_bytes) results.cells.push_back(on_ring(cube, bytes));
  for (const std::size_t bytes : odd_face_bytes) results.cells.push_back(on_ring(cube, bytes));
  results.targets = {
      {"mean on a ring", mean_speedup(results.cells), Target::Bound::at_least, 1.5},
      {"worst size on a ring", worst_speedup(results.cells), Target::Bound::at_least, 1.5}};

  std::vector<int> sides = balanced_sides(cube.size(), 2);
  do {
    for (const std::size_t n : {8, 100, 512, 2048})
      results.cells.push_back(on_torus(cube, sides, n));
  } while (std::ranges::prev_permutation(sides).found);
  return results;
}

const Registration registration{{"halo", "halo exchange beside MPI_Neighbor_alltoall", run}};

}  // namespace
}  // namespace xorcube::bench
