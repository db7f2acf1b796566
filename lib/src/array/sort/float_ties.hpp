#pragma once

#include <cstddef>
#include <span>

#include <xorcube/cube.hpp>

#include "array/sort/job.hpp"

namespace xorcube::sorting {

/// As `job.sort()`, for the job's `data` of float or double, but zeros keep their order and so do
/// NaNs. No other numbers can tie and yet differ, so this is a stable sort.
template <class Float>
void sort_keeping_ties(Cube& cube, Job& job, std::span<Float> data, bool descending);

}  // namespace xorcube::sorting
