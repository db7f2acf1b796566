// Two waves pass through a square law, which makes a third at the sum of their frequencies. The
// power spectrum cannot tell that from three separate waves; the bispectrum can.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <random>
#include <vector>

#include <xorcube/bispectrum.hpp>
#include <xorcube/moments.hpp>

namespace sig = xorcube::signal;

constexpr std::size_t segment = 256;
constexpr double f1 = 0.25, f2 = 0.09375;

/// Each segment has new phases.
std::vector<double> record(int seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> turn;
  std::vector<double> x;
  while (x.size() < 64 * segment) {
    const double phase1 = turn(random), phase2 = turn(random);
    for (std::size_t sample = 0; sample < segment; ++sample) {
      const auto t = static_cast<double>(sample);
      const double a = std::cos(2 * std::numbers::pi * (f1 * t + phase1));
      const double b = std::cos(2 * std::numbers::pi * (f2 * t + phase2));
      x.push_back(a + b + a * b + turn(random));
    }
  }
  return x;
}

bool analyse(xorcube::Cube& cube) {
  const std::vector<double> x = record(cube.rank());

  const sig::Moments c =
      sig::moments(cube, x, {.order = 3, .max_lag = 31, .statistic = sig::Statistic::cumulants});
  const double variance = c.at(cube, {0});
  const double lagged = c.at(cube, {8, -8});

  const sig::Bicoherence b = sig::bicoherence(cube, x, {.segment = segment, .overlap = 0});
  const auto row = static_cast<std::size_t>(f1 * segment) - b.first_row;
  const bool here = row < b.values.size() / segment;
  const double coupling = cube.allreduce(
      here ? b.values[row * segment + static_cast<std::size_t>(f2 * segment)] : 0, xorcube::max);
  if (cube.rank() == 0) {
    std::printf("c2(0) = %.3f, c3(8, -8) = %.3f, bicoherence at (%g, %g) = %.3f\n", variance,
                lagged, f1, f2, coupling);
  }
  return coupling > 0.95;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};
  const bool coupled = analyse(cube);
  MPI_Finalize();
  return coupled ? 0 : 1;
}
