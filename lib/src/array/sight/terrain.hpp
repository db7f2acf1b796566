#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include <xorcube/sight.hpp>

#include "array/fault.hpp"
#include "array/layout.hpp"

namespace xorcube::sight {

/// A place, or the step from one to another, in rows and columns.
struct Cell {
  std::int64_t row = 0;
  std::int64_t column = 0;

  bool operator==(const Cell&) const = default;
};

inline constexpr double no_horizon = -std::numeric_limits<double>::infinity();

/// The heights and the outlook, once all ranks know that they make sense. A profile is one row.
class Terrain {
 public:
  /// Collective. Throws on all ranks if they do not, or if any rank has a fault.
  Terrain(Cube& cube, std::string_view call, detail::Heights heights, const Outlook& outlook,
          const array::Fault& fault);

  const Layout& layout() const { return layout_; }
  Cell extent() const { return extent_; }
  Cell observer() const { return observer_; }
  double eye() const { return eye_; }

  /// Fills `out` with this rank's heights from `offset` on.
  void read(std::size_t offset, std::span<double> out) const;

  /// Calls `visit(offset, height)` along this rank's block.
  template <class Visit>
  void for_each(Visit visit) const {
    std::array<double, 512> tile;
    for (std::size_t offset = 0; offset < heights_.block.count; offset += tile.size()) {
      const std::size_t count = std::min(tile.size(), heights_.block.count - offset);
      read(offset, {tile.data(), count});
      for (std::size_t i = 0; i < count; ++i) visit(offset + i, tile[i]);
    }
  }

  /// Orders points as their slopes do. It is the slope's signed square, which needs no root, so
  /// equal slopes over whole heights compare as equal.
  double steepness(double height, Cell step) const {
    const double rise = height - eye_;
    const auto down = static_cast<double>(step.row);
    const auto across = static_cast<double>(step.column);
    return std::isnan(rise) ? no_horizon : rise * std::abs(rise) / (down * down + across * across);
  }

  /// `horizon` is the greatest steepness on the ray up to and including this point.
  bool shows(double height, Cell step, double horizon) const {
    return !std::isnan(height) && steepness(height, step) >= horizon;
  }

 private:
  detail::Heights heights_;
  Layout layout_;
  Cell extent_;
  Cell observer_;
  double eye_ = 0;
};

/// Collective. Both fill in this rank's block of `visible`.
void look_along_profile(Cube& cube, const Terrain& terrain, std::uint8_t* visible);
void look_over_map(Cube& cube, const Terrain& terrain, std::uint8_t* visible);

}  // namespace xorcube::sight
