// Fibonacci numbers modulo a prime: a recurrence of order 2 over the integers modulo that prime.
#include <array>
#include <cstdint>
#include <cstdio>
#include <vector>

#include <xorcube/xorcube.hpp>

struct Modulo {
  std::uint64_t prime;

  std::uint64_t zero() const { return 0; }
  std::uint64_t one() const { return 1; }
  std::uint64_t add(std::uint64_t x, std::uint64_t y) const { return (x + y) % prime; }
  std::uint64_t multiply(std::uint64_t x, std::uint64_t y) const { return x * y % prime; }
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  xorcube::Cube cube{MPI_COMM_WORLD};
  constexpr int per_rank = 250'000;
  constexpr Modulo ring{1'000'000'007};

  // x[i] = x[i−1] + x[i−2] is F(i + 1), since F(0) = 0 and F(−1) = 1.
  constexpr std::array<std::uint64_t, 2> factors{1, 1};
  std::array<std::uint64_t, 2> latest{0, 1};
  std::vector<std::uint64_t> x(per_rank);
  xorcube::solve_recurrence(cube, xorcube::constant(factors), x, latest, x, ring);

  bool right = true;
  const int first = cube.rank() * per_rank;
  for (int i = 0; i < first + per_rank; ++i) {
    latest = {ring.add(latest[0], latest[1]), latest[0]};
    if (i >= first) right = right && x[i - first] == latest[0];
  }
  if (cube.rank() == cube.size() - 1) {
    std::printf("F(%d) mod 1000000007 is %d\n", first + per_rank, static_cast<int>(x.back()));
  }
  MPI_Finalize();
  return right ? 0 : 1;
}
