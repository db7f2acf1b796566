#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/engine.hpp"

namespace xorcube::preload {

/// Lends cubes to communicators. Making a cube takes many times as long as making a communicator,
/// so a few are kept for the next one with the same ranks.
class CubePool {
 public:
  struct Loan {
    std::unique_ptr<Engine> cube;
    std::uint64_t group = 0;  ///< a hash of who the ranks are
    std::int64_t id = 0;      ///< the same on all of the cube's ranks, and no other cube's
  };

  /// Bounds the memory, of which a cube needs some for each of its ranks.
  static constexpr int most_lent = 64;
  static constexpr std::size_t most_idle = 8;

  /// Collective over the world.
  explicit CubePool(const Fabric& world)
      : world_{world}, carrier_{Communicator::duplicate(MPI_COMM_WORLD)} {}

  /// Collective over some of the world's ranks. If any has too many cubes, none gets one.
  Loan lend(MPI_Comm communicator);
  /// Local.
  void take_back(Loan loan);

 private:
  const Fabric& world_;
  Communicator carrier_;  // of all the cubes' messages
  /// Tags are never used twice, so the stray messages of a failed cube reach no other.
  std::atomic<int> next_tag_{0};
  int highest_tag_ = highest_tag();
  std::mutex mutex_;
  std::vector<Loan> idle_;  // oldest first
  int lent_ = 0;
  std::int64_t latest_id_ = 0;
};

}  // namespace xorcube::preload
