#include "plot/region_map.hpp"

#include <algorithm>

#include "plot/svg.hpp"

namespace xorcube::plot {

std::string to_svg(const RegionMap& map) {
  using Anchor = Font::Anchor;
  constexpr double width = 560;
  constexpr double left = 62;
  constexpr double right = width - 176;
  constexpr double top = 24;
  constexpr double row_height = 15;
  const double bottom = top + row_height * double(map.rows.size());
  const double column_width = (right - left) / double(map.columns.size());
  const auto corner = [&](std::size_t row, std::size_t column) {
    return Point{left + column_width * double(column), bottom - row_height * double(row + 1)};
  };

  Svg svg{width, bottom + 42, map.description};
  svg.text({(left + right) / 2, top / 2}, map.title, {Anchor::middle});
  for (std::size_t i = 0; i < map.cells.size(); ++i) {
    svg.rectangle(corner(i / map.columns.size(), i % map.columns.size()), column_width - 1,
                  row_height - 1, series_colour(map.cells[i].name), map.cells[i].tip);
  }
  for (std::size_t row = 0; row < map.rows.size(); ++row) {
    svg.text({left - 6, corner(row, 0).y + row_height / 2}, map.rows[row],
             {Anchor::end, faint_ink});
  }
  for (std::size_t column = 0; column < map.columns.size(); ++column) {
    svg.text({corner(0, column).x + column_width / 2, bottom + 11}, map.columns[column],
             {Anchor::middle, faint_ink});
  }
  svg.text({(left + right) / 2, bottom + 30}, map.column_title, {Anchor::middle});
  svg.text({10, (top + bottom) / 2}, map.row_title, {Anchor::middle, ink, -90});

  double y = top;
  for (std::size_t name = 0; name < map.names.size(); ++name) {
    if (std::ranges::count(map.cells, name, &RegionMap::Cell::name) == 0) continue;
    svg.rectangle({right + 12, y}, 12, 12, series_colour(name));
    svg.text({right + 29, y + 6}, map.names[name]);
    y += 18;
  }
  return svg.str();
}

}  // namespace xorcube::plot
