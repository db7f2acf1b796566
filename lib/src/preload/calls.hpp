// MPI's collectives as calls on a cube. Each either takes the call and throws if it fails, or does
// nothing and says why.
//
// Ranks must agree on that without a word. So it depends only on what the standard makes the same
// on all ranks, and on arguments that the MPI library would refuse anyway.
#pragma once

#include <mpi.h>

#include "preload/outcome.hpp"

namespace xorcube::preload {

/// A buffer argument as the program passed it.
struct Data {
  const void* address;
  MPI_Count count;
  MPI_Datatype type;
};

/// The arguments of allreduce, reduce, scan, exscan and reduce_scatter.
struct Reduction {
  const void* input;
  Data output;
  MPI_Op op;
  int root = 0;
};

Outcome barrier(MPI_Comm communicator);
Outcome broadcast(const Data& data, int root, MPI_Comm communicator);
Outcome allgather(const Data& input, const Data& output, MPI_Comm communicator);
Outcome alltoall(const Data& input, const Data& output, MPI_Comm communicator);
Outcome reduce(Operation operation, const Reduction& reduction, MPI_Comm communicator);

}  // namespace xorcube::preload
