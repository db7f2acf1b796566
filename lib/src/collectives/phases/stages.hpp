#pragma once

#include <vector>

#include "topology/bits.hpp"

namespace xorcube {

/// Some consecutive dimensions of a cube, crossed in one round: `radix` sub-cubes of `stride`
/// members each merge into one. Since radices are powers of two, every way of cutting the
/// dimensions into stages builds the same expression tree.
struct Stage {
  int stride = 1;
  int radix = 2;

  int span() const { return stride * radix; }
  /// Which of the merging sub-cubes `member` is in.
  int digit(int member) const { return member / stride % radix; }
  /// The member at the place of `member` in sub-cube `other`.
  int partner(int member, int other) const { return member + (other - digit(member)) * stride; }
  /// The first member of that sub-cube.
  int first(int member, int other) const { return member / span() * span() + other * stride; }
};

/// As few stages as `radix` allows, and of even size, that merge sub-cubes of `from` members into
/// ones of `to`, which is rounded up to a power of two.
inline std::vector<Stage> stages(int from, int to, int radix) {
  std::vector<Stage> list;
  int dimensions = ceil_log2(to) - ceil_log2(from);
  for (int left = ceil_div(dimensions, floor_log2(radix)); left > 0; --left) {
    const int crossed = ceil_div(dimensions, left);
    list.push_back({from, 1 << crossed});
    from <<= crossed;
    dimensions -= crossed;
  }
  return list;
}

/// Fills a team up to a power of two. A missing member has no operand, but it relays what others
/// need, and its twin in the lower half of the cube stands in for it.
struct Padding {
  int size;

  int half() const { return ceil_power_of_two(size) / 2; }
  int player(int member) const { return member < size ? member : member - half(); }
  /// The members that `me` plays, itself first.
  std::vector<int> roles(int me) const {
    if (me < half() && me + half() >= size) return {me, me + half()};
    return {me};
  }
  /// How many members the busiest rank plays in the stage that merges into sub-cubes of `span`. Its
  /// second role stays idle until that sub-cube holds both real and missing members.
  int busiest(int span) const { return size % span == 0 ? 1 : 2; }
};

}  // namespace xorcube
