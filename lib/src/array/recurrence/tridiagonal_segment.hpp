// Cyclic reduction as one operation: two neighbouring runs of rows merge into one, by eliminating
// the unknown between them. V is double, or a Pair for two reductions at once.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace xorcube::array {

/// Every processor has vectors of this width, so they need no dispatch.
using Pair [[gnu::vector_size(16)]] = double;

inline double magnitude(double x) { return std::abs(x); }

inline Pair magnitude(Pair x) {
  using Bits [[gnu::vector_size(16)]] = std::int64_t;
  return std::bit_cast<Pair>(std::bit_cast<Bits>(x) & std::numeric_limits<std::int64_t>::max());
}

inline constexpr double roundoff = std::numeric_limits<double>::epsilon() / 2;

/// An unknown of a run, in terms of the unknown before the run and the run's last one.
template <class V>
struct Unknown {
  V before;
  V last;
  V constant;

  V operator()(V x_before, V x_last) const { return before * x_before + last * x_last + constant; }
};

template <class V>
struct Row {
  V lower;
  V diagonal;
  V upper;
  V rhs;

  V scale() const { return magnitude(lower) + magnitude(diagonal) + magnitude(upper); }
  /// Positive if the diagonal is outweighed by more than rounding.
  V shortfall() const { return scale() - (2 + 8 * roundoff) * magnitude(diagonal); }
};

/// A run of rows in which all unknowns but the last are eliminated.
template <class V>
struct Segment {
  Unknown<V> first;
  Row<V> last;  ///< `lower` multiplies the unknown before the run
  /// How far rounding may have moved `first.before` and `last.diagonal`, which make up the pivots.
  /// They are NaN once a pivot has been lost in it.
  V first_noise;
  V diagonal_noise;

  static Segment of(const Row<V>& row) {
    return {{V{}, V{} + 1, V{}}, row, V{}, roundoff * magnitude(row.diagonal)};
  }
};

/// `middle` becomes the last unknown of `left`.
template <class V>
[[gnu::always_inline]] inline Segment<V> merge(const Segment<V>& left, const Segment<V>& right,
                                               Unknown<V>& middle) {
  const Row<V>& row = left.last;
  const V inverse = 1 / (row.diagonal + row.upper * right.first.before);
  const Unknown<V> found{-row.lower * inverse, -row.upper * right.first.last * inverse,
                         (row.rhs - row.upper * right.first.constant) * inverse};
  const V to_first = left.first.last * found.before;
  const V to_diagonal = right.last.lower * found.last;

  const V pivot_noise =
      (left.diagonal_noise + magnitude(row.upper) * right.first_noise) * magnitude(inverse);
  const V noise =
      pivot_noise < 0.5 ? pivot_noise + roundoff : V{} + std::numeric_limits<double>::quiet_NaN();

  middle = found;
  return {{left.first.before + to_first, left.first.last * found.last,
           left.first.constant + left.first.last * found.constant},
          {right.last.lower * found.before, right.last.diagonal + to_diagonal, right.last.upper,
           right.last.rhs - right.last.lower * found.constant},
          left.first_noise + magnitude(to_first) * noise,
          right.diagonal_noise + magnitude(to_diagonal) * noise};
}

/// Merges `count` segments, at least one, in pairs. `middles[i]` becomes the last unknown of
/// segment i − 1, and `work` has room for half of them, rounded up.
template <class V, class SegmentAt>
Segment<V> reduce(std::size_t count, SegmentAt segment_at, Segment<V>* work, Unknown<V>* middles) {
  for (std::size_t i = 1; i < count; i += 2) {
    work[i / 2] = merge(segment_at(i - 1), segment_at(i), middles[i]);
  }
  if (count % 2 == 1) work[count / 2] = segment_at(count - 1);
  for (std::size_t stride = 2; stride < count; stride *= 2) {
    for (std::size_t i = stride; i < count; i += 2 * stride) {
      work[(i - stride) / 2] = merge(work[(i - stride) / 2], work[i / 2], middles[i]);
    }
  }
  return work[0];
}

/// Given x[0], the unknown before the segments, and x[count], finds the last unknown of each.
template <class V>
void expand(std::size_t count, const Unknown<V>* middles, V* x) {
  for (std::size_t stride = std::bit_floor(count - 1); stride > 0; stride /= 2) {
    for (std::size_t i = stride; i < count; i += 2 * stride) {
      x[i] = middles[i](x[i - stride], x[std::min(i + stride, count)]);
    }
  }
}

}  // namespace xorcube::array
