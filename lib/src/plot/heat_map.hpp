// A table of numbers shown as colours.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "plot/units.hpp"

namespace xorcube::plot {

struct HeatMap {
  struct Axes {
    std::string title;
    std::string rows;
    std::string columns;
  };

  std::string description;
  std::vector<std::string> rows = {};
  std::vector<std::string> columns = {};
  /// Larger is darker, on a log scale that spans at least a factor of four, so that noise looks
  /// like noise. A cell whose value is not positive stays blank.
  std::function<double(std::size_t row, std::size_t column)> value;
  std::string (*format)(double) = format_number;
  /// Makes it a graph and not a table: rows rise from the bottom, and the axes have names.
  std::optional<Axes> axes = std::nullopt;
  /// From 0, in place of the log scale. A cell whose value is 0 is then the palest.
  bool linear = false;
};

/// Past this many rows or columns, neighbours share a cell, which shows the largest of their
/// values: the picture stays small, and one bad entry among millions stays in sight.
inline constexpr std::size_t most_cells_a_side = 64;

std::string to_svg(const HeatMap& map);

}  // namespace xorcube::plot
