#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

#include <xorcube/recurrence.hpp>

#include "array_work.hpp"
#include "benchmark.hpp"

namespace xorcube::bench {
namespace {

using Complex = std::complex<double>;

template <class T>
T times(T a, T x) {
  return a * x;
}

/// Without the standard operator's tests for infinities, which would slow the peer down.
Complex times(Complex a, Complex x) {
  return {a.real() * x.real() - a.imag() * x.imag(), a.real() * x.imag() + a.imag() * x.real()};
}

/// The two-pass scalar solution from x0 = 0: compose the block's steps, share the maps, and run the
/// serial loop. The last rank skips the first pass.
template <class T, class Coefficient>
void solve_in_two_passes(const Cube& cube, Coefficient a, const std::vector<T>& b,
                         std::vector<T>& x) {
  T gain = 1;
  T offset = 0;
  for (std::size_t i = 0; cube.rank() + 1 < cube.size() && i < b.size(); ++i) {
    // A gain left to sink among the subnormals would slow the peer down.
    const bool vanished = std::abs(std::real(gain)) + std::abs(std::imag(gain)) < 1e-20F;
    gain = vanished ? 0 : times(gain, a(i));
    offset = times(a(i), offset) + b[i];
  }
  const std::array own{gain, offset};
  std::vector<std::array<T, 2>> maps(cube.size());
  MPI_Allgather(own.data(), sizeof own, MPI_BYTE, maps.data(), sizeof own, MPI_BYTE,
                MPI_COMM_WORLD);

  T carry = 0;
  for (int rank = 0; rank < cube.rank(); ++rank)
    carry = times(maps[rank][0], carry) + maps[rank][1];
  for (std::size_t i = 0; i < b.size(); ++i) x[i] = carry = times(a(i), carry) + b[i];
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
  using Real = decltype(std::real(T{}));
  Real largest = 0;
  for (const T value : expected) largest = std::max(largest, std::abs(std::real(value)));
  // Rounding errors add up at random, over at most all the steps.
  const double allowed =
      std::sqrt(b.size() * cube.size()) * std::numeric_limits<Real>::epsilon() * largest;
  const auto close = [&](T left, T right) { return std::abs(left - right) < allowed; };
  require_correct(cube, std::ranges::equal(x, expected, close), work);
  return {std::move(work), b.size() * sizeof(T), "two scalar passes", seconds[0], seconds[1]};
}

/// Uniform from `low` to `high`; if complex, times a random phase.
template <class T>
std::vector<T> random_numbers(std::size_t length, double low, double high, int seed) {
  std::vector<T> numbers = random_block<T>(length, low, high, seed);
  if constexpr (std::is_same_v<T, Complex>) {
    const auto angles = random_block<double>(length, -3, 3, seed + 1000);
    for (std::size_t i = 0; i < length; ++i) numbers[i] *= std::polar(1.0, angles[i]);
  }
  return numbers;
}

template <class T>
Cell race_varying(Cube& cube, std::string work, double low, double high, const std::vector<T>& b) {
  const auto a = random_numbers<T>(b.size(), low, high, 2 * cube.rank());
  return race_one(
      cube, std::move(work), a, [&](std::size_t i) { return a[i]; }, b);
}

/// With a long memory, no stretch of the block can be solved without all before it.
enum class Memory { brief, long_lasting };

template <class T>
void measure(Cube& cube, std::string_view name, std::size_t length, Memory memory,
             std::vector<Cell>& cells) {
  const auto b = random_numbers<T>(length, -1, 1, 2 * cube.rank() + 1);
  if (memory == Memory::long_lasting) {
    cells.push_back(race_varying(cube, fmt::format("{}, a near 1", name), 0.9999, 1.0001, b));
    return;
  }
  cells.push_back(race_varying(cube, fmt::format("{}, varying a", name), 0.5, 1, b));
  if (length < odd_memory_length) {
    cells.push_back(race_varying(cube, fmt::format("{}, a from 0 to 2", name), 0, 2, b));
  }
  T pole = 0.99F;
  if constexpr (std::is_same_v<T, Complex>) pole = std::polar(0.99, 0.3);
  cells.push_back(race_one(
      cube, fmt::format("{}, constant a", name), pole, [=](std::size_t) { return pole; }, b));
}

Results run(Cube& cube) {
  Results results;
  for (const Memory memory : {Memory::brief, Memory::long_lasting}) {
    const auto hold = [&]<class T>(T, std::string_view name, std::array<std::size_t, 2> lengths) {
      const bool cached = lengths == cached_lengths;
      std::vector<Cell> cells;
      for (const std::size_t length : lengths) measure<T>(cube, name, length, memory, cells);
      results.targets.push_back(
          {fmt::format("{} {}{}, lowest speed-up", name, cached ? "in cache" : "at 2^25",
                       memory == Memory::brief ? "" : " with a long memory"),
           worst_speedup(cells), Target::Bound::at_least, cached ? 3 : 1.6});
      results.cells.insert(results.cells.end(), cells.begin(), cells.end());
    };
    hold(float{}, "float", cached_lengths);
    hold(double{}, "double", cached_lengths);
    hold(Complex{}, "complex", cached_lengths);
    hold(double{}, "double", {memory_length, odd_memory_length});
  }
  return results;
}

const Registration registration{{"recurrence", "x[i] = a[i]·x[i−1] + b[i] along an array", run}};

}  // namespace
}  // namespace xorcube::bench
