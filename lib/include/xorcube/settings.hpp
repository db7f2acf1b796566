#pragma once

#include <xorcube/detail/api.hpp>
#include <xorcube/link.hpp>
#include <xorcube/profile.hpp>

namespace xorcube {

/// How a Cube behaves. Rank 0's settings hold for all ranks.
struct Settings {
  Profile profile;                       ///< XORCUBE_PROFILE
  Transport transport = Transport::shm;  ///< XORCUBE_TRANSPORT: what carries data within a node
  bool check = false;                    ///< XORCUBE_CHECK: compare arguments across ranks first
  double timeout = 0;                    ///< XORCUBE_TIMEOUT: seconds; 0 waits for ever
  bool report = false;                   ///< XORCUBE_REPORT: list the calls at the end

  /// Reads the variables named above. Throws if one has a value that makes no sense.
  XORCUBE_API static Settings from_environment();
};

}  // namespace xorcube
