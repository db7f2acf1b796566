// Labelled horizontal bars.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "plot/svg.hpp"

namespace xorcube::plot {

struct Bar {
  std::string label;
  double length = 0;
  Colour colour;
  std::string note;  ///< stands after the bar
};

/// The scale runs from 0 to `full`. A bar that passes it ends in an arrow.
Svg draw_bars(std::string_view caption, std::span<const Bar> bars, double full, double width);

}  // namespace xorcube::plot
