// A large terrain is drawn from bins of neighbouring cells, so the picture and its messages stay
// small.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "array/sight/terrain.hpp"
#include "plot/chart.hpp"
#include "plot/svg.hpp"

namespace xorcube::sight {
namespace {

using plot::Colour;
using plot::Point;

constexpr std::int64_t most_bins_a_side = 512;
constexpr Colour seen_colour{0xf5a623};
constexpr Colour hidden_colour{0x8da2b8};
constexpr Colour gap_colour{0xffffff};

struct Bin {
  double top = no_horizon;  // the greatest finite height
  std::uint64_t seen = 0;
  std::uint64_t cells = 0;

  Bin operator+(const Bin& other) const {
    return {std::max(top, other.top), seen + other.seen, cells + other.cells};
  }
};

struct Overview {
  std::int64_t side;  // of a bin, in cells
  Cell extent;        // in bins
  std::vector<Bin> bins;

  const Bin& at(std::int64_t row, std::int64_t column) const {
    return bins[std::max<std::int64_t>(row, 0) * extent.column + std::max<std::int64_t>(column, 0)];
  }

  std::string summary() const {
    const Bin all = std::accumulate(bins.begin(), bins.end(), Bin{});
    return fmt::format("{} of {} points are visible", all.seen, all.cells);
  }
};

/// Complete on rank 0.
Overview gather_overview(Cube& cube, const Terrain& terrain, Flags visible) {
  const auto [rows, columns] = terrain.extent();
  const auto divided = [](std::int64_t count, std::int64_t by) { return (count + by - 1) / by; };
  const std::int64_t side = divided(std::max(rows, columns), most_bins_a_side);
  Overview view{side, {divided(rows, side), divided(columns, side)}, {}};
  view.bins.resize(view.extent.row * view.extent.column);

  const std::size_t first = terrain.layout().begin(cube.rank());
  const std::size_t width = columns;
  terrain.for_each([&](std::size_t offset, double height) {
    const std::size_t index = first + offset;
    Bin& bin = view.bins[index / width / side * view.extent.column + index % width / side];
    bin = bin + Bin{std::isfinite(height) ? height : no_horizon, visible[offset] != 0, 1};
  });
  cube.reduce(view.bins, view.bins, exact(std::plus{}), Root{0});
  return view;
}

std::string draw_profile(const Terrain& terrain, const Overview& view) {
  const auto whole = [](double index) { return fmt::format("{:.10g}", index); };
  plot::Series ground{"ground", hidden_colour};
  plot::Series seen{"visible", seen_colour};
  plot::Series eye{"eye", plot::ink};
  for (std::int64_t i = 0; i < view.extent.column; ++i) {
    ground.curve.push_back({static_cast<double>(i * view.side), view.bins[i].top});
    if (view.bins[i].seen > 0) seen.marks.push_back(ground.curve.back());
  }
  eye.marks.push_back({static_cast<double>(terrain.observer().column), terrain.eye()});
  return plot::to_svg(
      {view.summary(), {.title = "index", .format = whole}, {"height"}, {ground, seen, eye}, 720});
}

/// Lit from the top left. There are few shades, since neighbours of one colour are drawn as one.
std::vector<Colour> shaded_relief(const Overview& view) {
  std::vector<double> rises;
  double typical = 0;
  for (std::int64_t row = 0; row < view.extent.row; ++row) {
    for (std::int64_t column = 0; column < view.extent.column; ++column) {
      const double rise = view.at(row, column).top - view.at(row - 1, column - 1).top;
      rises.push_back(std::isfinite(rise) ? rise : 0);
      typical += std::abs(rises.back()) / static_cast<double>(view.bins.size());
    }
  }
  std::vector<Colour> colours;
  colours.reserve(rises.size());
  for (std::size_t i = 0; i < rises.size(); ++i) {
    const Bin& bin = view.bins[i];
    const double shade = typical > 0 ? std::round(4 * std::tanh(rises[i] / (3 * typical))) : 0;
    const Colour base = 2 * bin.seen >= bin.cells ? seen_colour : hidden_colour;
    colours.push_back(bin.top == no_horizon ? gap_colour
                                            : plot::blend(base, shade > 0 ? gap_colour : plot::ink,
                                                          std::abs(shade) / 8));
  }
  return colours;
}

std::string draw_map(const Terrain& terrain, const Overview& view) {
  constexpr Point corner{16, 52};
  constexpr std::int64_t longest_side = 2 * most_bins_a_side;
  const std::int64_t bins = std::max(view.extent.row, view.extent.column);
  const auto scale = static_cast<double>(std::min<std::int64_t>(longest_side / bins, 32));
  const auto pixels = [&](std::int64_t count) { return scale * static_cast<double>(count); };
  const auto [row, column] = terrain.observer();
  const std::string title = fmt::format("From row {}, column {}, with the eye at {:.6g}, {}", row,
                                        column, terrain.eye(), view.summary());

  plot::Svg svg{2 * corner.x + std::max(pixels(view.extent.column), plot::text_width(title)),
                corner.y + pixels(view.extent.row) + corner.x, title};
  svg.text({corner.x, 14}, title);
  svg.raster(corner, scale, view.extent.column, shaded_relief(view));
  const Point eye{corner.x + pixels(column / view.side) + scale / 2,
                  corner.y + pixels(row / view.side) + scale / 2};
  svg.circle(eye, 7, gap_colour);
  svg.circle(eye, 5, plot::ink, "observer");

  Point key{corner.x + 5, 36};
  for (const auto& [name, colour] :
       {std::pair{"visible", seen_colour}, {"hidden", hidden_colour}, {"observer", plot::ink}}) {
    svg.circle(key, 5, colour);
    svg.text({key.x + 10, key.y}, name);
    key.x += plot::text_width(name) + 28;
  }
  return svg.str();
}

}  // namespace
}  // namespace xorcube::sight

namespace xorcube::detail {

std::string draw_sight(Cube& cube, Heights heights, Flags visible, const Outlook& outlook) {
  const sight::Terrain terrain{cube, "draw_sight", heights, outlook,
                               array::check_flags(visible, heights.block, {})};
  const sight::Overview view = sight::gather_overview(cube, terrain, visible);
  if (cube.rank() != 0) return {};
  return terrain.extent().row == 1 ? sight::draw_profile(terrain, view)
                                   : sight::draw_map(terrain, view);
}

}  // namespace xorcube::detail
