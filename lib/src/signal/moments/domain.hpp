// The packed array of one order: its lags i1 ≥ i2 ≥ i3 ≥ 0 in lexicographic order. A plane is the
// entries with one i1, and a row is those that differ only in the last lag, which is their column.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <xorcube/moments.hpp>

namespace xorcube::signal::higher_order {

inline constexpr int highest_order = 4;

/// The entries in the planes before `plane`, from order 2 up. In double it cannot overflow.
template <class Number>
constexpr Number entries_before(int order, Number plane) {
  if (order == 2) return plane;
  const Number pairs = plane * (plane + 1) / 2;
  return order == 3 ? pairs : pairs * (plane + 2) / 3;
}

/// The last of 0…limit−1 at which a rising `start` is at most `index`.
template <class Start>
std::uint64_t last_start(std::uint64_t limit, std::uint64_t index, Start start) {
  std::uint64_t low = 0;
  for (std::uint64_t high = limit; high - low > 1;) {
    const std::uint64_t middle = low + (high - low) / 2;
    (start(middle) <= index ? low : high) = middle;
  }
  return low;
}

inline std::uint64_t plane_of(int order, std::uint64_t index) {
  if (order == 2) return index;
  const std::uint64_t beyond_any_memory = order == 3 ? 1U << 31 : 1U << 21;
  return last_start(std::min(index + 1, beyond_any_memory), index,
                    [order](std::uint64_t plane) { return entries_before(order, plane); });
}

/// `lags` descend, and are one fewer than the order.
inline std::uint64_t index_of(std::span<const std::uint64_t> lags) {
  std::uint64_t index = 0;
  for (; !lags.empty(); lags = lags.subspan(1)) {
    index += entries_before(static_cast<int>(lags.size()) + 1, lags.front());
  }
  return index;
}

/// Some columns of a row. Order 2 has one row, whose two lags count as 0.
struct Row {
  std::size_t plane = 0;
  /// The lag before the column, and so the row's last column. At order 3 it is the plane.
  std::size_t lag = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  /// The entries of the runs that come before these.
  std::size_t offset = 0;

  std::size_t width() const { return end - begin; }
};

template <class Visit>
void for_each_row(int order, std::span<const Run> runs, Visit visit) {
  Row row;
  for (const Run& run : runs) {
    row.begin = run.first;
    if (order >= 3) {
      row.plane = row.lag = plane_of(order, row.begin);
      row.begin -= entries_before(order, row.plane);
    }
    if (order == 4) {
      row.lag = plane_of(3, row.begin);
      row.begin -= entries_before(3, row.lag);
    }
    for (std::size_t left = run.count; left > 0;) {
      row.end = order == 2 ? row.begin + left : std::min(row.begin + left, row.lag + 1);
      visit(std::as_const(row));
      left -= row.width();
      row.offset += row.width();
      row.begin = 0;
      if (row.lag++ < row.plane) continue;
      ++row.plane;
      if (order == 4) row.lag = 0;
    }
    if (order == 2) row.plane = row.lag = 0;
  }
}

inline std::size_t entries_in(std::span<const Run> runs) {
  std::size_t entries = 0;
  for (const Run& run : runs) entries += run.count;
  return entries;
}

/// Part `part` of `total` things starts here. Parts differ by at most one.
constexpr std::uint64_t even_cut(std::uint64_t total, std::uint64_t parts, std::uint64_t part) {
  return total / parts * part + total % parts * part / parts;
}

}  // namespace xorcube::signal::higher_order
