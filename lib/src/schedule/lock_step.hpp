// Steps through the schedules of all ranks under the strictest rule that a transport could have: a
// round completes only together with the rounds at the other ends of all its messages. What gets
// through cannot deadlock when sends are synchronous, nor when they share a bounded pool.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "schedule/schedule.hpp"

namespace xorcube {

/// Rounds that complete at the same time. A pipeline appears one tick at a time.
struct Beat {
  struct Turn {
    int rank;
    const Round* round;
    std::span<const Round> later;
  };
  struct Delivery {
    int from;
    int to;
    const Step* send;
    const Step* receive;
  };

  std::vector<Turn> turns;
  std::vector<Delivery> deliveries;
  /// For each rank, a peer that keeps it from taking its turn, or -1.
  std::vector<int> waits_for;
};

/// Throws an Error that names a waiting rank if the schedules deadlock.
void walk_in_lock_step(std::span<const Schedule> schedules,
                       const std::function<void(const Beat&)>& visit);

}  // namespace xorcube
