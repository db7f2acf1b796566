// Zeros and NaNs are the only numbers that can tie and yet differ, so a sort that keeps those in
// their order is stable.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <xorcube/cube.hpp>

#include "array/sort/job.hpp"

namespace xorcube::sorting {

/// Where the result holds each rank's zeros and NaNs.
struct FloatTies {
  Layout zeros;
  Layout nans;
  std::size_t most_on_a_rank;  ///< of either kind, which is the memory that they take
};

/// Nothing if there is neither a NaN nor −0.0 among the `total` numbers. Collective.
template <class Float>
std::optional<FloatTies> find_ties(Cube& cube, std::span<const Float> data, bool descending,
                                   std::size_t total);

/// As `job.sort()`, for the job's `data`, but zeros keep their order and so do NaNs.
template <class Float>
void sort_keeping_ties(Cube& cube, Job& job, std::span<Float> data, const FloatTies& ties);

}  // namespace xorcube::sorting
