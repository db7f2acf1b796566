// Allreduce between its peer and its floor, and with a user's operator.
#include <algorithm>
#include <optional>

#include <xorcube/mpi_library.hpp>
#include "bare_ring.hpp"

#include "grid.hpp"

namespace xorcube::bench {
namespace {

Results between_mpi_and_ring(Cube& cube) {
  std::optional<BareRing> ring;
  if (cube.size() == 2 && cube.node_of(1) == 0 && !cube.oversubscribed()) ring.emplace();
  std::vector<Cell> against_mpi;
  std::vector<Cell> against_ring;
  for (const std::size_t bytes : grid) {
    Match match{cube, "allreduce", bytes};
    std::vector contenders{match.ours(), match.mpi()};
    if (ring) {
      contenders.push_back(contender(
          [&, in = match.input(), out = match.output()](int) { ring->allreduce(in, out); }));
    }
    for (const Contender& each : contenders) match.check(each);
    const std::vector<double> seconds = race(contenders, match.method());
    against_mpi.push_back({"allreduce", bytes, mpi_library_name(), seconds[0], seconds[1]});
    if (ring) against_ring.push_back({"allreduce", bytes, "bare ring", seconds[0], seconds[2]});
  }

  Results results{against_mpi,
                  {{"mean against MPI", mean_speedup(against_mpi), Target::Bound::at_least, 2.5}}};
  if (!ring) return results;
  results.cells.insert(results.cells.end(), against_ring.begin(), against_ring.end());
  results.targets.push_back({"time over the bare ring's, at the worst size",
                             1 / worst_speedup(against_ring), Target::Bound::at_most, 1.25});
  return results;
}

/// The map x → scale·x + offset. Composing them is associative but not commutative.
struct Affine {
  float scale;
  float offset;

  bool operator==(const Affine&) const = default;
};

constexpr auto compose = [](Affine first, Affine then) {
  return Affine{first.scale * then.scale, first.offset * then.scale + then.offset};
};

void compose_for_mpi(void* first, void* then, int* count, MPI_Datatype* /*type*/) {
  const auto* __restrict left = static_cast<const Affine*>(first);
  auto* __restrict right = static_cast<Affine*>(then);
  for (int i = 0, n = *count; i < n; ++i) right[i] = compose(left[i], right[i]);
}

Results with_user_operator(Cube& cube) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
  MPI_Type_contiguous(2, MPI_FLOAT, &type);
  MPI_Type_commit(&type);
  MPI_Op_create(compose_for_mpi, 0, &op);

  const auto map_of = [](int rank) { return Affine{-1, static_cast<float>(rank + 1)}; };
  Affine expected = map_of(0);
  for (int rank = 1; rank < cube.size(); ++rank) expected = compose(expected, map_of(rank));

  Results results;
  for (const std::size_t bytes : grid) {
    std::vector in(bytes / sizeof(Affine), map_of(cube.rank()));
    std::vector out(in.size(), Affine{});
    const Contender ours = contender([&](int) { cube.allreduce(in, out, compose); });
    const Contender mpi = contender([&](int) {
      MPI_Allreduce(in.data(), out.data(), static_cast<int>(in.size()), type, op, MPI_COMM_WORLD);
    });
    ours(0, 1);
    require_correct(cube, std::ranges::count(out, expected) == std::ssize(out),
                    "a user's operator");
    const auto rewrite = [&] { std::ranges::fill(in, map_of(cube.rank())); };
    const std::vector<double> seconds = race({ours, mpi}, method_for(cube, bytes, rewrite));
    results.cells.push_back(
        {"allreduce of structs", bytes, "MPI_Op_create", seconds[0], seconds[1]});
  }
  MPI_Op_free(&op);
  MPI_Type_free(&type);
  results.targets.push_back({"mean", mean_speedup(results.cells), Target::Bound::at_least, 2.5});
  return results;
}

const Registration allreduce{{"allreduce",
                              "allreduce of doubles beside MPI and a bare shared-memory ring",
                              between_mpi_and_ring}};

const Registration user_operator{
    {"user-operator", "allreduce with a lambda on a struct", with_user_operator}};

}  // namespace
}  // namespace xorcube::bench
