#include "race.hpp"

#include <mpi.h>

#include <algorithm>
#include <limits>

namespace xorcube::bench {
namespace {

int most_batches = std::numeric_limits<int>::max();

/// The slowest rank's time for calls that all ranks start together.
double time_calls(const Contender& contender, int first, int count, const Method& method) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (method.line_up) method.line_up();
  const double start = MPI_Wtime();
  contender(first, count);
  double elapsed = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &elapsed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return elapsed;
}

double time_batch(const Contender& contender, int batch, const Method& method) {
  const int calls = method.calls_per_batch;
  if (!method.prepare) return time_calls(contender, batch * calls, calls, method) / calls;
  double elapsed = 0;
  for (int call = 0; call < calls; ++call) {
    method.prepare();
    elapsed += time_calls(contender, batch * calls + call, 1, method);
  }
  return elapsed / calls;
}

}  // namespace

void limit_batches(int batches) { most_batches = std::max(batches, 1); }

std::vector<double> race(const std::vector<Contender>& contenders, const Method& method) {
  for (const Contender& contender : contenders) time_batch(contender, 0, method);

  std::vector<std::vector<double>> samples(contenders.size());
  for (int batch = 0; batch < std::min(method.batches, most_batches); ++batch) {
    for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
      const std::size_t i = (turn + batch) % contenders.size();  // nobody always goes first
      samples[i].push_back(time_batch(contenders[i], batch, method));
    }
  }

  std::vector<double> medians;
  for (auto& times : samples) {
    std::ranges::sort(times);
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

}  // namespace xorcube::bench
