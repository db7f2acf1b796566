// Which algorithm a profile chooses where.
#pragma once

#include <vector>

#include <xorcube/machine.hpp>

#include "plot/region_map.hpp"

namespace xorcube::calibration {

/// For the main collectives, the winners by length, on `own_ranks` and on some counts up to 4096.
std::vector<plot::RegionMap> map_winners(const Machine& machine, int own_ranks);

}  // namespace xorcube::calibration
