// First-order complex steps do too little arithmetic to repay a trip through a tile, so these
// kernels work straight from the arrays, on tile_lanes stretches that follow each other.
#pragma once

#include <array>
#include <cstddef>

#include "kernels/recurrence_tile.hpp"

namespace xorcube::kernels {

/// Arrays of float or double, in which a real and an imaginary part alternate.
struct ComplexSteps {
  const void* a;  ///< null where `constant` stands for all
  std::array<double, 2> constant;
  const void* b;
  bool single;
  std::size_t length;  ///< of a stretch, in steps
};

/// For each lane, what its steps do. The peaks are those of the parts.
struct ComplexSurvey {
  using Lanes = std::array<double, tile_lanes>;

  std::array<Lanes, 2> gain;
  std::array<Lanes, 2> offset;
  Lanes largest_b;
  Lanes largest_x;  ///< on the way from 0 to `offset`
  Lanes largest_gain;
  Lanes squared_growth;  ///< of the largest product of any run of coefficients
};

/// The coefficients must vary.
ComplexSurvey survey_complex(const ComplexSteps& steps);

/// Advances `states`, a row of real parts and one of imaginary parts, from step `first` of each
/// stretch to its end. Writes the solution unless `x` is null.
void run_complex(const ComplexSteps& steps, std::size_t first, double* states, void* x);

}  // namespace xorcube::kernels
