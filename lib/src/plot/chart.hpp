// Curves and points against two axes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "plot/svg.hpp"
#include "plot/units.hpp"

namespace xorcube::plot {

/// An axis covers the data, rounded out to its ticks.
struct Axis {
  enum class Scale : std::uint8_t { linear, log2, log10 };

  std::string title;
  Scale scale = Scale::linear;
  std::string (*format)(double) = format_number;
};

/// Points that an axis cannot show, such as 0 on a log scale, are left out.
struct Series {
  std::string name;  ///< in the legend, unless empty
  Colour colour = ink;
  std::vector<Point> curve;
  std::vector<Point> marks;
  bool dashed = false;
};

struct Chart {
  std::string description;
  Axis x;
  Axis y;
  std::vector<Series> series;
  double width = 560;
  double height = 340;  ///< without the legend
};

Svg draw(const Chart& chart);
std::string to_svg(const Chart& chart);

}  // namespace xorcube::plot
