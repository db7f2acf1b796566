// Cyclic reduction as one operation: two neighbouring runs of rows merge into one, by eliminating
// the unknown between them.
#pragma once

#include <cmath>
#include <limits>

namespace xorcube::array {

inline constexpr double roundoff = std::numeric_limits<double>::epsilon() / 2;

/// An unknown of a run, in terms of the unknown before the run and the run's last one.
struct Unknown {
  double before;
  double last;
  double constant;

  double operator()(double x_before, double x_last) const {
    return before * x_before + last * x_last + constant;
  }
};

struct Row {
  double lower;
  double diagonal;
  double upper;
  double rhs;
};

/// A run of rows in which all unknowns but the last are eliminated.
struct Segment {
  Unknown first;
  Row last;  ///< `lower` multiplies the unknown before the run
  /// How far rounding may have moved `first.before` and `last.diagonal`, which make up the pivots.
  /// They are NaN once a pivot has been lost in it.
  double first_noise;
  double diagonal_noise;

  static Segment of(const Row& row) {
    return {{0, 1, 0}, row, 0, roundoff * std::abs(row.diagonal)};
  }
};

/// Extends `left` by `right`, and returns what had been its last unknown.
[[gnu::always_inline]] inline Unknown merge(Segment& left, const Segment& right) {
  const Row row = left.last;
  const double inverse = 1 / (row.diagonal + row.upper * right.first.before);
  const Unknown middle{-row.lower * inverse, -row.upper * right.first.last * inverse,
                       (row.rhs - row.upper * right.first.constant) * inverse};
  const double to_first = left.first.last * middle.before;
  const double to_diagonal = right.last.lower * middle.last;

  const double pivot_noise =
      (left.diagonal_noise + std::abs(row.upper) * right.first_noise) * std::abs(inverse);
  const double noise =
      pivot_noise < 0.5 ? pivot_noise + roundoff : std::numeric_limits<double>::quiet_NaN();

  left = {{left.first.before + to_first, left.first.last * middle.last,
           left.first.constant + left.first.last * middle.constant},
          {right.last.lower * middle.before, right.last.diagonal + to_diagonal, right.last.upper,
           right.last.rhs - right.last.lower * middle.constant},
          left.first_noise + std::abs(to_first) * noise,
          right.diagonal_noise + std::abs(to_diagonal) * noise};
  return middle;
}

}  // namespace xorcube::array
