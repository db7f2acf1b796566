// What the preload needs to know of the program's datatypes.
#pragma once

#include <mpi.h>

#include <cstddef>

#include "preload/handle_cache.hpp"
#include "preload/operators.hpp"

namespace xorcube::preload {

struct Datatype {
  MPI_Datatype handle;
  std::size_t size;  ///< of an element's data, without its gaps
  MPI_Aint extent;
  /// Elements fill their extents from the buffer's address on, in whatever order.
  bool is_dense;
  /// An element's data lies at its address just as MPI_Pack would write it.
  bool is_packed;
  Methods methods;
};

/// Between these two, MPI must be running.
void open_datatypes();
void close_datatypes();

/// A communicator of this process alone, whose errors return.
MPI_Comm quiet_communicator();

const Datatype* look_up_datatype(MPI_Datatype handle);

/// Null for a handle that no call may use: a null one, or one that is not committed.
inline const Datatype* find_datatype(MPI_Datatype handle) {
  return HandleCache<MPI_Datatype, const Datatype>::find(handle, look_up_datatype);
}

}  // namespace xorcube::preload
