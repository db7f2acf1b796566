#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <xorcube/bispectrum.hpp>

#include "plot/heat_map.hpp"

namespace xorcube::signal {
namespace {

/// The ranks find each cell's largest value, so that none needs the whole grid.
template <class T>
std::string draw_quadrant(Cube& cube, const FrequencyGrid<T>& grid, const std::string& title) {
  const std::size_t n = grid.frequencies.size();
  if (n == 0) throw Error{"draw: the grid has no frequencies"};
  const std::size_t bins = (n + 1) / 2;
  const std::size_t group = (bins + plot::most_cells_a_side - 1) / plot::most_cells_a_side;
  const std::size_t cells = (bins + group - 1) / group;
  std::vector<double> peaks(cells * cells);
  const std::size_t end = std::min(bins, grid.first_row + grid.values.size() / n);
  for (std::size_t row = grid.first_row; row < end; ++row) {
    for (std::size_t column = 0; column < bins; ++column) {
      double& peak = peaks[row / group * cells + column / group];
      peak = std::max(peak, std::abs(grid.values[(row - grid.first_row) * n + column]));
    }
  }
  cube.allreduce(peaks, peaks, max);
  if (cube.rank() != 0) return {};

  plot::HeatMap map{.description = title,
                    .value = [&](std::size_t f1, std::size_t f2) { return peaks[f1 * cells + f2]; },
                    .axes = plot::HeatMap::Axes{title, "f1", "f2"},
                    .linear = true};
  for (std::size_t cell = 0; cell < cells; ++cell) {
    map.rows.push_back(fmt::format("{:.4g}", grid.frequencies[cell * group]));
  }
  map.columns = map.rows;
  return plot::to_svg(map);
}

}  // namespace

std::string draw(Cube& cube, const Bispectrum& grid) {
  return draw_quadrant(cube, grid, "Magnitude of the bispectrum");
}

std::string draw(Cube& cube, const Bicoherence& grid) {
  return draw_quadrant(cube, grid, "Squared bicoherence");
}

}  // namespace xorcube::signal
