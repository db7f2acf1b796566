#pragma once

#include <cstdint>

namespace xorcube {

/// How hard FFTW looks for the fastest local transforms.
enum class Planning : std::uint8_t {
  estimate,  ///< from its own model, at once; results repeat from run to run
  measure,   ///< by timing them, which pays only for a plan that runs many times
};

}  // namespace xorcube
