#pragma once

#include <mpi.h>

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

  /// A cube holds a communicator of its own, of which MPICH has about 2,000 for the whole program.
  static constexpr int most_lent = 64;
  static constexpr std::size_t most_idle = 8;

  explicit CubePool(const Fabric& world) : world_{world} {}

  /// Collective over some of the world's ranks. If any has too many cubes, none gets one.
  Loan lend(MPI_Comm communicator);
  /// Local.
  void take_back(Loan loan);

 private:
  const Fabric& world_;
  std::mutex mutex_;
  std::vector<Loan> idle_;  // oldest first
  int lent_ = 0;
  std::int64_t latest_id_ = 0;
};

}  // namespace xorcube::preload
