#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <xorcube/tridiagonal.hpp>

#include "array_work.hpp"
#include "benchmark.hpp"

#ifdef XORCUBE_HAS_SCALAPACK
// ScaLAPACK has no headers.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridexit(int context);
void pddtsv_(const int* n, const int* right_hand_sides, double* lower, double* diagonal,
             double* upper, const int* first_column, const int* matrix_descriptor, double* rhs,
             const int* first_row, const int* rhs_descriptor, double* work, const int* work_size,
             int* info);
}
// NOLINTEND(readability-identifier-naming)
#endif

namespace xorcube::bench {
namespace {

#ifdef XORCUBE_HAS_SCALAPACK

/// A diagonally dominant system, in the blocks that ScaLAPACK dictates.
Cell measure(Cube& cube, int context, int unknowns) {
  const int block = (unknowns + cube.size() - 1) / cube.size();
  const int own = std::clamp(unknowns - cube.rank() * block, 0, block);
  const int seed = 4 * cube.rank();
  const std::array given{
      random_block<double>(own, -1, 1, seed), random_block<double>(own, 2, 3, seed + 1),
      random_block<double>(own, -1, 1, seed + 2), random_block<double>(own, -1, 1, seed + 3)};
  auto rows = given;
  for (auto& range : rows) range.reserve(block);
  std::vector<double> x(own);

  const int one = 1;
  const std::array matrix_descriptor{501, context, unknowns, block, 0, block, 0};
  const std::array rhs_descriptor{502, context, unknowns, block, 0, block, 0};
  const int work_size = 22 * cube.size() + 3 * block + 4;
  std::vector<double> work(work_size);
  int info = 0;
  const auto ours = [&](int) { solve_tridiagonal(cube, rows[0], rows[1], rows[2], rows[3], x); };
  const auto theirs = [&](int) {
    pddtsv_(&unknowns, &one, rows[0].data(), rows[1].data(), rows[2].data(), &one,
            matrix_descriptor.data(), rows[3].data(), &one, rhs_descriptor.data(), work.data(),
            &work_size, &info);
  };
  // The peer overwrites its inputs.
  const auto restore = [&] { rows = given; };
  const auto seconds = race({contender(ours), contender(theirs)}, {.prepare = restore});

  restore();
  theirs(0);
  const auto close = [](double left, double right) { return std::abs(left - right) < 1e-12; };
  require_correct(cube, info == 0 && std::ranges::equal(x, rows[3], close), "tridiagonal");
  return {fmt::format("{} unknowns", unknowns), own * sizeof(double), "ScaLAPACK pddtsv",
          seconds[0], seconds[1]};
}

Results run(Cube& cube) {
  int context = 0;
  Cblacs_get(-1, 0, &context);
  Cblacs_gridinit(&context, "R", 1, cube.size());
  Results results;
  for (const int unknowns : {1 << 22, 3'000'017}) {
    results.cells.push_back(measure(cube, context, unknowns));
  }
  Cblacs_gridexit(context);
  results.targets.push_back(
      {"lowest speed-up", worst_speedup(results.cells), Target::Bound::at_least, 2});
  return results;
}

#else

Results run(Cube&) { return {.skipped = {"pddtsv: ScaLAPACK was not found when this was built"}}; }

#endif

const Registration registration{{"tridiagonal", "a tridiagonal system spread over the ranks", run}};

}  // namespace
}  // namespace xorcube::bench
