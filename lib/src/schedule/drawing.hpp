// Schedules as a picture: a line for each rank, and an arrow for each message.
#pragma once

#include <span>

#include <xorcube/explain.hpp>

#include "plot/svg.hpp"
#include "schedule/schedule.hpp"
#include "topology/placement.hpp"

namespace xorcube {

Diagram trace(std::span<const Schedule> schedules, std::size_t element_size,
              const Placement& placement);

/// Such as "8 B", or "8 B to 1 KiB" if the round's messages differ.
std::string describe_lengths(std::span<const Diagram::Arrow> round);

plot::Svg draw(const Diagram& diagram, double width);

/// The same in every picture.
inline plot::Colour link_colour(bool between_nodes) {
  return plot::series_colour(between_nodes ? 1 : 0);
}

}  // namespace xorcube
