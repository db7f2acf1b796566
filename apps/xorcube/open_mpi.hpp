#pragma once

namespace xorcube::cli {

/// Before MPI_Init, turns off the parts of Open MPI that a command would only pay for. What the
/// user has set stays, and other MPI libraries take no notice.
void trim_open_mpi();

}  // namespace xorcube::cli
