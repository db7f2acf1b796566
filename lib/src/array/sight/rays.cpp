#include "array/sight/rays.hpp"

namespace xorcube::sight {
namespace {

/// Of the rays to (reach, n) for whole n, the n of the one nearest to the point (out, aside).
std::int64_t nearest_along_border(std::int64_t reach, std::int64_t out, std::int64_t aside) {
  __extension__ using Wide = __int128;
  const std::int64_t inner = aside * reach / out;
  // A ray's distance from the point is their cross product over its length.
  const Wide inner_cross = aside * reach - inner * out;
  const Wide outer_cross = out - inner_cross;
  const auto length_squared = [&](std::int64_t n) { return reach * reach + n * n; };
  return outer_cross * outer_cross * length_squared(inner) <
                 inner_cross * inner_cross * length_squared(inner + 1)
             ? inner + 1
             : inner;
}

}  // namespace

std::vector<Ray> rays_of(const Terrain& terrain, bool upward) {
  const auto [rows, columns] = terrain.extent();
  const Cell observer = terrain.observer();
  std::vector<Ray> rays;
  for (std::int64_t row = upward ? 0 : observer.row; row < (upward ? observer.row : rows); ++row) {
    const std::int64_t stride = row == 0 || row == rows - 1 ? 1 : columns - 1;
    for (std::int64_t column = 0; column < columns; column += stride) {
      const Cell end{row - observer.row, column - observer.column};
      if (end != Cell{}) rays.emplace_back(end);
    }
  }
  return rays;
}

Cell nearest_ray(const Terrain& terrain, Cell cell) {
  const Cell at = terrain.observer();
  const Cell last{terrain.extent().row - 1, terrain.extent().column - 1};
  const Cell place{at.row + cell.row, at.column + cell.column};
  if (place.row == 0 || place.row == last.row || place.column == 0 || place.column == last.column) {
    return cell;
  }
  const Cell size{std::abs(cell.row), std::abs(cell.column)};
  Cell end{cell.row < 0 ? at.row : last.row - at.row,
           cell.column < 0 ? at.column : last.column - at.column};
  if (size.row * end.column >= size.column * end.row) {
    end.column = nearest_along_border(end.row, size.row, size.column);
  } else {
    end.row = nearest_along_border(end.column, size.column, size.row);
  }
  return {cell.row < 0 ? -end.row : end.row, cell.column < 0 ? -end.column : end.column};
}

}  // namespace xorcube::sight
