// The preload's life, from the end of MPI_Init to the start of MPI_Finalize.
#pragma once

#include "preload/outcome.hpp"

namespace xorcube::preload {

/// Calls are looked at only while this is Outcome::taken. It is the same on all ranks, and changes
/// only while MPI starts or ends, when no other thread may call it.
inline Outcome standing = Outcome::not_started;

/// A site may build or run its MPI library without those checks.
inline bool library_checks_arguments = true;

/// Ends the process with a message unless it has only the MPI library that this file was built for.
/// It must come before any call that passes MPI a handle.
void require_own_mpi_library();

/// Collective over MPI_COMM_WORLD. Ends the job with a message if it cannot start.
void start();

}  // namespace xorcube::preload
