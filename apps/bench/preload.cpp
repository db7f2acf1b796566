// MPI's own calls as the preload serves them, beside the library's.
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include <xorcube/mpi_library.hpp>

#include "grid.hpp"

namespace xorcube::bench {
namespace {

using Bound = Target::Bound;

/// The preload, loaded on the side, so that the peers of the other benchmarks stay as they are.
/// It is never unloaded, since MPI_Finalize calls into it.
class Preload {
 public:
  explicit Preload(Cube& cube) : library_{dlopen("libxorcube_mpi.so", RTLD_NOW | RTLD_LOCAL)} {
    if (!cube.allreduce(library_ != nullptr, std::logical_and{})) {
      throw Error{"libxorcube_mpi.so is not beside the other libraries"};
    }
    find<void (*)()>("xorcube_mpi_start")();
  }

  template <class Function>
  Function find(const char* name) const {
    return reinterpret_cast<Function>(dlsym(library_, name));
  }

  MpiCalls calls() const {
    using Reduction = decltype(&MPI_Allreduce);
    using Move = decltype(&MPI_Allgather);
    return {find<Reduction>("MPI_Allreduce"),
            find<decltype(&MPI_Reduce)>("MPI_Reduce"),
            find<decltype(&MPI_Bcast)>("MPI_Bcast"),
            find<Reduction>("MPI_Scan"),
            find<Reduction>("MPI_Exscan"),
            find<Move>("MPI_Allgather"),
            find<Move>("MPI_Alltoall"),
            find<Reduction>("MPI_Reduce_scatter_block")};
  }

 private:
  void* library_;
};

std::vector<Cell> time_grid(Cube& cube, const MpiCalls& calls, std::span<const std::size_t> sizes) {
  std::vector<Cell> cells;
  for (const std::string_view operation : grid_operations) {
    if (operation == "shift") continue;  // MPI has no such collective
    const std::vector<Cell> row = time_against_mpi(cube, operation, sizes, &calls);
    cells.insert(cells.end(), row.begin(), row.end());
  }
  return cells;
}

/// `use(call)` is the work, given the preload's form of a call or the library's.
template <class Function, class Use>
Cell time_both(std::string work, std::size_t bytes, Function ours, Function theirs, int calls,
               Use use) {
  const std::vector<double> seconds =
      race({contender([=](int) { use(ours); }), contender([=](int) { use(theirs); })},
           {.batches = 31, .calls_per_batch = calls});
  return {std::move(work), bytes, mpi_library_name(), seconds[0], seconds[1]};
}

void add_ints(void* left, void* right, int* /*count*/, MPI_Datatype* /*type*/) {
  for (const int i : {0, 2}) static_cast<int*>(right)[i] += static_cast<int*>(left)[i];
}

/// On one rank, where MPI's own time is too short to hide the difference.
std::vector<Cell> time_passing_on(const MpiCalls& calls) {
  MPI_Datatype strided = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(add_ints, 1, &op);
  std::array<int, 3> ints{};
  int* const data = ints.data();
  std::vector<Cell> cells{
      time_both("passed on: type with gaps", 8, calls.allreduce, &PMPI_Allreduce, 10'000,
                [=](auto call) { call(MPI_IN_PLACE, data, 1, strided, op, MPI_COMM_SELF); }),
      time_both("passed on: no data", 0, calls.broadcast, &PMPI_Bcast, 10'000,
                [=](auto call) { call(data, 0, MPI_INT, 0, MPI_COMM_WORLD); })};
  MPI_Op_free(&op);
  MPI_Type_free(&strided);
  return cells;
}

Results time_on_grid(Cube& cube) {
  const MpiCalls calls = Preload{cube}.calls();
  Results results{time_grid(cube, calls, grid)};
  results.targets = {{"mean", mean_speedup(results.cells), Bound::at_least, 2.7},
                     {"worst cell", worst_speedup(results.cells), Bound::at_least, 1}};
  double most_added = 0;
  for (const Cell& cell : time_passing_on(calls)) {
    results.cells.push_back(cell);
    most_added = std::max(most_added, cell.seconds - cell.peer_seconds);
  }
  results.targets.push_back({"ns added to a call passed on", most_added * 1e9, Bound::at_most, 30});
  return results;
}

/// What programs do that the grid does not.
std::vector<Cell> time_other_uses(const Preload& preload) {
  const MpiCalls calls = preload.calls();
  MPI_Comm world = MPI_COMM_WORLD;
  std::vector<double> memory(1 << 18);
  double* const data = memory.data();
  const auto allreduce = [&](const char* work, int count, MPI_Datatype type, MPI_Op op) {
    int size = 0;
    MPI_Type_size(type, &size);
    return time_both(work, count * size, calls.allreduce, &PMPI_Allreduce, count > 1 ? 20 : 1000,
                     [=](auto call) { call(MPI_IN_PLACE, data, count, type, op, world); });
  };

  MPI_Op users = MPI_OP_NULL;
  MPI_Op_create(
      [](void* left, void* right, int* count, MPI_Datatype*) {
        auto* const sums = static_cast<double*>(right);
        std::transform(sums, sums + *count, static_cast<double*>(left), sums, std::plus{});
      },
      1, &users);
  std::vector<Cell> cells{time_both("barrier", 0,
                                    preload.find<decltype(&MPI_Barrier)>("MPI_Barrier"),
                                    &PMPI_Barrier, 1000, [=](auto call) { call(world); })};
  for (const int count : {1, 10'000}) {
    cells.push_back(allreduce("allreduce, MPI_MINLOC", count, MPI_DOUBLE_INT, MPI_MINLOC));
    cells.push_back(allreduce("allreduce, MPI_LOR", count, MPI_INT, MPI_LOR));
    cells.push_back(allreduce("allreduce, complex sum", count, MPI_C_DOUBLE_COMPLEX, MPI_SUM));
    cells.push_back(allreduce("allreduce, user's operator", count, MPI_DOUBLE, users));
  }
  MPI_Op_free(&users);

  for (const int count : {10, 100'000}) {
    MPI_Datatype strided = MPI_DATATYPE_NULL;
    MPI_Type_vector(count, 1, 2, MPI_DOUBLE, &strided);
    MPI_Type_commit(&strided);
    cells.push_back(time_both("broadcast, strided", count * sizeof(double), calls.broadcast,
                              &PMPI_Bcast, count > 10 ? 4 : 1000,
                              [=](auto call) { call(data, 1, strided, 0, world); }));
    MPI_Type_free(&strided);
  }
  cells.push_back(time_both("duplicate, allreduce, free", 8, calls.allreduce, &PMPI_Allreduce, 100,
                            [=](auto call) {
                              MPI_Comm copy = MPI_COMM_NULL;
                              MPI_Comm_dup(world, &copy);
                              call(MPI_IN_PLACE, data, 1, MPI_DOUBLE, MPI_SUM, copy);
                              MPI_Comm_free(&copy);
                            }));
  return cells;
}

Results time_off_grid(Cube& cube) {
  const Preload preload{cube};
  Results results{time_grid(cube, preload.calls(), between_grid)};
  for (Cell& cell : time_other_uses(preload)) results.cells.push_back(std::move(cell));
  return results;
}

const Registration on_grid{
    {"preload", "MPI's calls under libxorcube_mpi.so, from 8 B to 16 MiB", time_on_grid}};
const Registration off_grid{
    {"preload-odd", "the same at other sizes, types and operators", time_off_grid}};

}  // namespace
}  // namespace xorcube::bench
