// A table of names shown as colours, to see where each one holds.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace xorcube::plot {

struct RegionMap {
  struct Cell {
    std::size_t name = 0;  ///< an index into `names`, which fixes the colour
    std::string tip;
  };

  std::string description;
  std::string title;
  std::string row_title;
  std::string column_title;
  std::vector<std::string> rows;     ///< from the bottom
  std::vector<std::string> columns;  ///< an empty label leaves room for its neighbours
  std::vector<std::string> names;    ///< the legend lists those that occur
  std::vector<Cell> cells;           ///< row by row
};

std::string to_svg(const RegionMap& map);

}  // namespace xorcube::plot
