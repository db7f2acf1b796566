// The time of each array algorithm. A line in the table of formulas.cpp is all that a new one
// needs.
#pragma once

#include <span>
#include <string_view>

#include "model/paper_cube.hpp"

namespace xorcube {

struct Formula {
  std::string_view name;
  /// Each rank holds `block` bytes of doubles. The same formula on one rank is the serial time.
  double (*seconds)(const PaperCube& cube, double block);
};

std::span<const Formula> all_formulas();

}  // namespace xorcube
