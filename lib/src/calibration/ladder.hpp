// Which message sizes to time.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <xorcube/profile.hpp>

namespace xorcube::calibration {

/// Rough times for two sizes an octave up to `largest_bytes`, and for a few more that close in on
/// each sudden step below 1 MiB, in ascending order. Past 1 MiB it stops where a message gets slow.
std::vector<Sample> climb_ladder(std::size_t largest_bytes,
                                 const std::function<double(std::size_t bytes)>& time);

}  // namespace xorcube::calibration
