// Solves −u″ + u = f on a line by conjugate gradients. This is plain MPI, with no trace of xorcube:
//
//   mpirun -n 2 conjugate_gradient
//   mpirun -n 2 -x LD_PRELOAD=libxorcube_mpi.so conjugate_gradient
//
// The blocks are short, as they are when a solver is spread as far as it will go. The two sums of
// each step then take much of its time.
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

using Vector = std::vector<double>;
constexpr int block = 64;
constexpr double diagonal = 2.001;

double dot(const Vector& a, const Vector& b) {
  double sum = std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

struct Line {
  void apply(const Vector& u, Vector& result) const {
    double before = 0;
    double after = 0;
    MPI_Sendrecv(&u.back(), 1, MPI_DOUBLE, next, 0, &before, 1, MPI_DOUBLE, previous, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(u.data(), 1, MPI_DOUBLE, previous, 0, &after, 1, MPI_DOUBLE, next, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    result.front() = diagonal * u[0] - before - u[1];
    for (int i = 1; i < block - 1; ++i) result[i] = diagonal * u[i] - u[i - 1] - u[i + 1];
    result.back() = diagonal * u[block - 1] - u[block - 2] - after;
  }

  int previous;
  int next;
};

/// Returns the number of steps.
int solve(const Line& line, const Vector& f, Vector& u) {
  std::ranges::fill(u, 0);
  Vector residual = f;
  Vector direction = f;
  Vector product(block);
  double norm = dot(residual, residual);
  int steps = 0;
  for (const double goal = 1e-24 * norm; norm > goal; ++steps) {
    line.apply(direction, product);
    const double length = norm / dot(direction, product);
    for (int i = 0; i < block; ++i) {
      u[i] += length * direction[i];
      residual[i] -= length * product[i];
    }
    const double last_norm = norm;
    norm = dot(residual, residual);
    const double turn = norm / last_norm;
    for (int i = 0; i < block; ++i) direction[i] = residual[i] + turn * direction[i];
  }
  return steps;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const Line line{rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < size ? rank + 1 : MPI_PROC_NULL};

  Vector known(block);
  for (int i = 0; i < block; ++i) known[i] = std::sin(0.01 * std::pow(rank * block + i, 2));
  Vector f(block);
  line.apply(known, f);

  Vector u(block);
  double best = INFINITY;
  int steps = 0;
  for (int run = 0; run < 20; ++run) {
    const double start = MPI_Wtime();
    steps = solve(line, f, u);
    best = std::min(best, MPI_Wtime() - start);
  }

  for (int i = 0; i < block; ++i) u[i] -= known[i];
  const bool right = dot(u, u) < 1e-12;
  if (rank == 0) std::printf("%d steps in %.1f µs, the best of 20 runs\n", steps, best * 1e6);
  MPI_Finalize();
  return right ? 0 : 1;
}
