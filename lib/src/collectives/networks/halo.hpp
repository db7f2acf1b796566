#pragma once

#include <cstddef>
#include <vector>

#include <xorcube/embedding.hpp>

#include "schedule/builder.hpp"

namespace xorcube {

/// An array that is cut into blocks along the axes of a mesh, each with a halo round it.
struct HaloShape {
  struct Axis {
    /// Where the block at each coordinate starts in the whole array, and where the last one ends.
    std::vector<std::size_t> starts;
    std::size_t width = 0;

    std::size_t extent_at(int coordinate) const {
      return starts[coordinate + 1] - starts[coordinate];
    }
  };

  Embedding mesh;
  std::vector<Axis> axes;
  bool corners = false;
};

/// Fills the halo of the padded block that is both the input and the output.
Schedule halo_schedule(const HaloShape& shape, std::size_t element_size, Viewpoint viewpoint);

}  // namespace xorcube
