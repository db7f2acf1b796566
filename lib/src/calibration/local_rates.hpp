// Times the work that a rank does on its own block.
#pragma once

#include <cstddef>

#include <xorcube/profile.hpp>

namespace xorcube::calibration {

/// Fills in `local` and `gamma` from blocks of up to `largest_bytes`. Involves no other rank.
void measure_local_rates(Profile& profile, std::size_t largest_bytes);

}  // namespace xorcube::calibration
