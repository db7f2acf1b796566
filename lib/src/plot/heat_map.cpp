#include "plot/heat_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "plot/svg.hpp"

namespace xorcube::plot {
namespace {

using Anchor = Font::Anchor;

constexpr double grid_extent = 384;
constexpr double largest_cell = 48;
constexpr double label_spacing = 16;
constexpr double key_height = 120;
constexpr double key_width = 110;

/// From pale yellow at 0 to dark red at 1, darkening all the way so that it also prints in grey.
Colour heat(double level) {
  constexpr std::array<std::uint32_t, 4> stops{0xfdf3c8, 0xf7b04e, 0xd9482b, 0x67001f};
  const double position = level * (stops.size() - 1);
  const std::size_t i = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  return blend({stops[i]}, {stops[i + 1]}, position - static_cast<double>(i));
}

/// The rows or the columns, in groups that share a cell.
struct Side {
  explicit Side(const std::vector<std::string>& all_labels)
      : labels{all_labels},
        group{
            std::max<std::size_t>(1, (labels.size() + most_cells_a_side - 1) / most_cells_a_side)},
        cells{(labels.size() + group - 1) / group},
        cell_size{std::min(largest_cell, std::floor(grid_extent / std::max(1.0, double(cells))))},
        label_every{static_cast<std::size_t>(std::ceil(label_spacing / cell_size))} {}

  double offset(std::size_t cell) const { return static_cast<double>(cell) * cell_size; }
  const std::string& label(std::size_t cell) const { return labels[cell * group]; }

  double label_width() const {
    double widest = 0;
    for (std::size_t cell = 0; cell < cells; ++cell) {
      widest = std::max(widest, text_width(label(cell)));
    }
    return widest;
  }

  std::span<const std::string> labels;
  std::size_t group;
  std::size_t cells;
  double cell_size;
  std::size_t label_every;
};

/// The largest entry of those that share a cell.
struct Peak {
  double value = 0;
  std::size_t row = 0;
  std::size_t column = 0;
};

std::vector<Peak> find_peaks(const HeatMap& map, const Side& rows, const Side& columns) {
  std::vector<Peak> peaks(rows.cells * columns.cells);
  for (std::size_t row = 0; row < map.rows.size(); ++row) {
    for (std::size_t column = 0; column < map.columns.size(); ++column) {
      Peak& peak = peaks[row / rows.group * columns.cells + column / columns.group];
      const double value = map.value(row, column);
      if (value > peak.value && std::isfinite(value)) peak = {value, row, column};
    }
  }
  return peaks;
}

/// Between values and levels of heat.
struct Scale {
  double level(double value) const {
    return linear ? value / high : std::log(value / low) / std::log(high / low);
  }
  double value(double level) const {
    return linear ? level * high : low * std::pow(high / low, level);
  }

  double low;
  double high;
  bool linear;
};

void draw_key(Svg& svg, Point corner, const HeatMap& map, const Scale& scale) {
  constexpr int bands = 24;
  constexpr double band_height = key_height / bands;
  for (int band = 0; band < bands; ++band) {
    svg.rectangle({corner.x, corner.y + band * band_height}, 14, band_height,
                  heat(1 - (band + 0.5) / bands));
  }
  for (const double level : {0.0, 0.5, 1.0}) {
    svg.text({corner.x + 20, corner.y + (1 - level) * key_height}, map.format(scale.value(level)),
             {Anchor::start, faint_ink});
  }
}

}  // namespace

std::string to_svg(const HeatMap& map) {
  const Side rows{map.rows};
  const Side columns{map.columns};
  const std::vector<Peak> peaks = find_peaks(map, rows, columns);
  double low = std::numeric_limits<double>::infinity();
  double high = 0;
  for (const Peak& peak : peaks) {
    if (peak.value > 0) low = std::min(low, peak.value);
    high = std::max(high, peak.value);
  }
  const bool blank = high == 0;
  const Scale scale{low, map.linear ? high : std::max(high, 4 * low), map.linear};

  const bool upright = columns.label_width() <= columns.offset(columns.label_every);
  const double margin = map.axes ? 22 : 0;
  const Point origin{margin + rows.label_width() + 12, margin + 10};
  const double right = origin.x + columns.offset(columns.cells);
  const double bottom = origin.y + rows.offset(rows.cells);
  const double height = bottom + margin + 14 + (upright ? 12 : columns.label_width());
  Svg svg{right + key_width, std::max(height, key_height + 20), map.description};
  const auto top_of = [&](std::size_t cell) {
    return origin.y + rows.offset(map.axes ? rows.cells - 1 - cell : cell);
  };

  for (std::size_t i = 0; i < peaks.size(); ++i) {
    const auto& [value, row, column] = peaks[i];
    const Point corner{origin.x + columns.offset(i % columns.cells), top_of(i / columns.cells)};
    if (value == 0) {
      svg.rectangle(corner, columns.cell_size, rows.cell_size, map.linear ? heat(0) : grid_grey);
      continue;
    }
    svg.rectangle(corner, columns.cell_size, rows.cell_size, heat(scale.level(value)),
                  fmt::format("{}, {}: {}", map.rows[row], map.columns[column], map.format(value)));
  }
  for (std::size_t cell = 0; cell < rows.cells; cell += rows.label_every) {
    svg.text({origin.x - 6, top_of(cell) + rows.cell_size / 2}, rows.label(cell),
             {Anchor::end, faint_ink});
  }
  for (std::size_t cell = 0; cell < columns.cells; cell += columns.label_every) {
    const double x = origin.x + columns.offset(cell) + columns.cell_size / 2;
    svg.text({x, bottom + (upright ? 12 : 6)}, columns.label(cell),
             upright ? Font{Anchor::middle, faint_ink} : Font{Anchor::end, faint_ink, -90});
  }
  if (map.axes) {
    svg.text({origin.x, 14}, map.axes->title);
    svg.text({12, (origin.y + bottom) / 2}, map.axes->rows, {Anchor::middle, ink, -90});
    svg.text({(origin.x + right) / 2, height - 14}, map.axes->columns, {Anchor::middle});
  }
  if (!blank) draw_key(svg, {right + 16, origin.y}, map, scale);
  return svg.str();
}

}  // namespace xorcube::plot
