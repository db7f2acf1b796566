#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>

namespace xorcube::bench {

/// The floor for an allreduce: a sum of doubles between two ranks of one node, through a ring of
/// chunks in shared memory, with no plan, no choice and no check.
class BareRing {
 public:
  /// Collective over MPI_COMM_WORLD, as is the destructor.
  BareRing();
  BareRing(const BareRing&) = delete;
  BareRing& operator=(const BareRing&) = delete;
  ~BareRing();

  void allreduce(std::span<const double> in, std::span<double> out);

 private:
  struct Chunk;

  MPI_Win window_ = MPI_WIN_NULL;
  Chunk* own_ = nullptr;
  const Chunk* theirs_ = nullptr;
  std::uint64_t exchanged_ = 0;
};

}  // namespace xorcube::bench
