// Times rivals against each other in one process, so that they see the same machine.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace xorcube::bench {

/// Makes the calls numbered `first` to `first + count - 1`. A rooted call takes its root from the
/// number.
using Contender = std::function<void(int first, int count)>;

/// Keeps the loop next to the call, so that no indirection is timed.
template <class Call>
Contender contender(Call call) {
  return [call](int first, int count) mutable {
    for (int number = first; number < first + count; ++number) call(number);
  };
}

struct Method {
  int batches = 15;
  int calls_per_batch = 1;
  /// Runs before each call, outside the timing. Without it, a batch's calls run back to back.
  std::function<void()> prepare;
  /// Follows the MPI_Barrier before each timing, which may let ranks go microseconds apart.
  std::function<void()> line_up;
};

/// Holds all later races to this many batches. Simulated time has no noise to average out.
void limit_batches(int batches);

/// Seconds per call of each contender: the slowest rank's time, as the median over batches that
/// alternate between the contenders, after a warm-up. Collective over MPI_COMM_WORLD.
std::vector<double> race(const std::vector<Contender>& contenders, const Method& method);

}  // namespace xorcube::bench
