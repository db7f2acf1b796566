// The rays from an observer to the border cells of a map. Cells are given as steps from the
// observer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "array/sight/terrain.hpp"

namespace xorcube::sight {

/// Advances one cell at a time along its longer axis, through the cell nearest to the true line; of
/// two, through the one further out.
class Ray {
 public:
  explicit Ray(Cell end) : end_(end), length_(std::max(std::abs(end.row), std::abs(end.column))) {}

  Cell end() const { return end_; }

  /// Calls `visit(cell)`, outward, for its cells that lie from `near` up to but not including `far`
  /// rows away from the observer.
  template <class Visit>
  void trace(std::int64_t near, std::int64_t far, Visit visit) const {
    const std::int64_t begin = first_step_at(near);
    const std::int64_t end = first_step_at(far);
    Coordinate row{end_.row, length_, begin};
    Coordinate column{end_.column, length_, begin};
    for (std::int64_t step = begin; step < end; ++step) visit(Cell{row.next(), column.next()});
  }

 private:
  /// end·step/length, rounded, without a division per step.
  class Coordinate {
   public:
    Coordinate(std::int64_t end, std::int64_t length, std::int64_t step)
        : sign_(end < 0 ? -1 : 1),
          increment_(2 * std::abs(end)),
          unit_(2 * length),
          whole_((step * increment_ + length) / unit_),
          fraction_((step * increment_ + length) % unit_) {}

    std::int64_t next() {
      const std::int64_t value = sign_ * whole_;
      fraction_ += increment_;
      const std::int64_t carry = fraction_ >= unit_ ? 1 : 0;
      whole_ += carry;
      fraction_ -= carry * unit_;
      return value;
    }

   private:
    std::int64_t sign_;
    std::int64_t increment_;
    std::int64_t unit_;
    std::int64_t whole_;
    std::int64_t fraction_;
  };

  std::int64_t first_step_at(std::int64_t rows_away) const {
    const std::int64_t rows = std::abs(end_.row);
    if (rows_away <= 0) return 1;
    if (rows_away > rows) return length_ + 1;
    return ((2 * rows_away - 1) * length_ + 2 * rows - 1) / (2 * rows);
  }

  Cell end_;
  std::int64_t length_;
};

/// The rays that end above the observer's row, or else all the others.
std::vector<Ray> rays_of(const Terrain& terrain, bool upward);

/// The end of the ray that passes nearest to the centre of `cell`, which it therefore crosses. Of
/// two, the one nearer to the perpendicular on the border; for a border cell, its own.
Cell nearest_ray(const Terrain& terrain, Cell cell);

}  // namespace xorcube::sight
