#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include <xorcube/recurrence.hpp>

#include "array_work.hpp"
#include "benchmark.hpp"

namespace xorcube::bench {
namespace {

/// The two-pass scalar solution from x0 = 0: compose the block's steps, share the maps, and run the
/// serial loop. The last rank skips the first pass.
template <class T, class Coefficient>
void solve_in_two_passes(const Cube& cube, Coefficient a, const std::vector<T>& b,
                         std::vector<T>& x) {
  T gain = 1;
  T offset = 0;
  for (std::size_t i = 0; cube.rank() + 1 < cube.size() && i < b.size(); ++i) {
    // A gain left to sink among the subnormals would slow the peer down.
    gain = std::abs(gain) < T{1e-20F} ? 0 : gain * a(i);
    offset = a(i) * offset + b[i];
  }
  const std::array<double, 2> own{gain, offset};
  std::vector<std::array<double, 2>> maps(cube.size());
  MPI_Allgather(own.data(), 2, MPI_DOUBLE, maps.data(), 2, MPI_DOUBLE, MPI_COMM_WORLD);

  T carry = 0;
  for (int rank = 0; rank < cube.rank(); ++rank) {
    carry = static_cast<T>(maps[rank][0] * carry + maps[rank][1]);
  }
  for (std::size_t i = 0; i < b.size(); ++i) x[i] = carry = a(i) * carry + b[i];
}

/// `a` is what xorcube takes, and `coefficient(i)` the same for the peer.
template <class T, class A, class Coefficient>
Cell race_one(Cube& cube, std::string work, const A& a, Coefficient coefficient,
              const std::vector<T>& b) {
  std::vector<T> x(b.size());
  std::vector<T> expected(b.size());
  const auto seconds =
      race({contender([&](int) { solve_recurrence(cube, a, b, 0, x); }),
            contender([&](int) { solve_in_two_passes(cube, coefficient, b, expected); })},
           method_for_length(b.size()));
  const auto close = [](T left, T right) {
    return std::abs(left - right) < 1000 * std::numeric_limits<T>::epsilon();
  };
  require_correct(cube, std::ranges::equal(x, expected, close), work);
  return {std::move(work), b.size() * sizeof(T), "two scalar passes", seconds[0], seconds[1]};
}

template <class T>
void measure(Cube& cube, std::string_view name, std::size_t length, std::vector<Cell>& cells) {
  const auto a = random_block<T>(length, 0.5, 1, 2 * cube.rank());
  const auto b = random_block<T>(length, -1, 1, 2 * cube.rank() + 1);
  const T pole = T{0.99F};
  cells.push_back(race_one(
      cube, fmt::format("{}, varying a", name), a, [&](std::size_t i) { return a[i]; }, b));
  cells.push_back(race_one(
      cube, fmt::format("{}, constant a", name), pole, [=](std::size_t) { return pole; }, b));
}

Results run(Cube& cube) {
  Results results;
  for (const std::size_t length : cached_lengths) {
    measure<float>(cube, "float", length, results.cells);
    measure<double>(cube, "double", length, results.cells);
  }
  results.targets.push_back(
      {"in cache, lowest speed-up", worst_speedup(results.cells), Target::Bound::at_least, 3});

  const std::size_t cached_cells = results.cells.size();
  measure<double>(cube, "double", memory_length, results.cells);
  results.targets.push_back({"at 2^25, lowest speed-up",
                             worst_speedup(std::span{results.cells}.subspan(cached_cells)),
                             Target::Bound::at_least, 1.6});
  return results;
}

const Registration registration{{"recurrence", "x[i] = a[i]·x[i−1] + b[i] along an array", run}};

}  // namespace
}  // namespace xorcube::bench
