#pragma once

#include <string>

#include <xorcube/detail/api.hpp>

namespace xorcube {

/// The MPI library that this process runs on, such as "Open MPI v4.1.4".
XORCUBE_API std::string mpi_library_name();

}  // namespace xorcube
