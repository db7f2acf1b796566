// Stable merging and sorting within a rank, by a comparison that inlines. Its outcome is a coin
// toss, so nothing branches on it. Whatever it does, even throw, no element is lost.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

#include <xorcube/detail/combiner.hpp>

namespace xorcube::detail {

/// Elements need not be assignable.
template <class T>
void copy_elements(T* out, const T* in, std::size_t count = 1) {
  std::memmove(static_cast<void*>(out), static_cast<const void*>(in), count * sizeof(T));
}

template <class T, class Less>
void merge_forward(T* out, const T* a, const T* a_end, const T* b, const T* b_end, Less less) {
  while (a != a_end && b != b_end) {
    const bool take_b = less(*b, *a);
    copy_elements(out++, take_b ? b : a);
    b += take_b;
    a += !take_b;
  }
  const T* rest = a != a_end ? a : b;
  const auto left = static_cast<std::size_t>((a_end - a) + (b_end - b));
  if (left != 0 && rest != out) copy_elements(out, rest, left);
}

/// Merges from both ends at once, since each step waits for the one before. Neither run is in
/// `out`.
template <class T, class Less>
void merge_inward(T* out, const T* a, const T* a_end, const T* b, const T* b_end, Less less) {
  const auto steps = std::min(a_end - a, b_end - b);
  const T* x = a;
  const T* y = b;
  const T* x_end = a_end;
  const T* y_end = b_end;
  T* back = out + (a_end - a) + (b_end - b);
  for (T* front = out; front != out + steps;) {
    const bool take_y = less(*y, *x);
    copy_elements(front++, take_y ? y : x);
    y += take_y;
    x += !take_y;
    const bool take_x = less(y_end[-1], x_end[-1]);
    copy_elements(--back, (take_x ? x_end : y_end) - 1);
    x_end -= take_x;
    y_end -= !take_x;
  }
  if (x == x_end && y == y_end) return;
  // The ends cross only if the comparison contradicts itself.
  if (x > x_end || y > y_end) return merge_forward(out, a, a_end, b, b_end, less);
  merge_forward(out + steps, x, x_end, y, y_end, less);
}

/// One run is the end of `out`. The gap before it is filled from both ends, which leaves a new gap.
template <class T, class Less>
void merge_into_gap(T* out, const T* a, const T* a_end, const T* b, const T* b_end, Less less) {
  constexpr std::ptrdiff_t worth_a_search = 64;
  while (true) {
    const std::ptrdiff_t gap = std::min(a_end - a, b_end - b);
    if (gap < worth_a_search) return merge_forward(out, a, a_end, b, b_end, less);
    const T* const b_next = std::partition_point(
        b, b + gap, [&](const T& y) { return less(y, a[gap - 1 - (std::addressof(y) - b)]); });
    const T* const a_next = a + gap - (b_next - b);
    merge_inward(out, a, a_next, b, b_next, less);
    out += gap;
    a = a_next;
    b = b_next;
  }
}

template <class T, class Less>
void insertion_sort(T* keys, std::size_t count, Less less) {
  for (std::size_t i = 1; i < count; ++i) {
    if (!less(keys[i], keys[i - 1])) continue;
    const T moving = load<T>(keys + i);
    T* hole = keys + i;
    try {
      do {
        copy_elements(hole, hole - 1);
        --hole;
      } while (hole != keys && less(moving, hole[-1]));
    } catch (...) {
      copy_elements(hole, std::addressof(moving));
      throw;
    }
    copy_elements(hole, std::addressof(moving));
  }
}

template <class T, class Less>
void merge_sort(T* keys, std::size_t count, T* buffer, Less less) {
  T* from = keys;
  T* to = buffer;
  try {
    for (std::size_t run = 1; run < count; run *= 2) {
      for (std::size_t first = 0; first < count; first += 2 * run) {
        const T* middle = from + std::min(first + run, count);
        const T* end = from + std::min(first + 2 * run, count);
        merge_inward<T>(to + first, from + first, middle, middle, end, less);
      }
      std::swap(from, to);
    }
  } catch (...) {
    copy_elements(keys, from, count);
    throw;
  }
  copy_elements(keys, from, count);
}

inline constexpr std::size_t few = 16;

/// Counts each element's place by comparing all pairs, which for a few is faster than merging.
template <class T, class Less>
void sort_few(T* keys, std::size_t count, T* buffer, Less less) {
  std::array<std::size_t, few> places{};
  for (std::size_t i = 1; i < count; ++i) {
    std::size_t own = i;
    for (std::size_t j = 0; j < i; ++j) {
      const bool passes = less(keys[i], keys[j]);
      places[j] += passes;
      own -= passes;
    }
    places[i] = own;
  }
  std::size_t taken = 0;
  for (std::size_t i = 0; i < count; ++i) {
    taken |= std::size_t{1} << places[i];
    copy_elements(buffer + places[i], keys + i);
  }
  // Places collide only if the comparison contradicts itself.
  if (taken + 1 == std::size_t{1} << count) copy_elements(keys, buffer, count);
}

/// Brings the elements for which `first` holds to the front, in order, and counts them.
template <class T, class Predicate>
std::size_t bring_forward(T* keys, std::size_t count, T* buffer, Predicate first) {
  std::size_t front = 0;
  std::size_t seen = 0;
  try {
#pragma GCC unroll 4
    for (; seen < count; ++seen) {
      const bool ahead = first(keys[seen]);
      // Both sides get a copy, and one keeps it.
      std::array<std::byte, sizeof(T)> element;
      std::memcpy(&element, static_cast<const void*>(keys + seen), sizeof(T));
      std::memcpy(static_cast<void*>(keys + front), &element, sizeof(T));
      std::memcpy(static_cast<void*>(buffer + (seen - front)), &element, sizeof(T));
      front += ahead;
    }
  } catch (...) {
    copy_elements(keys + front, buffer, seen - front);
    throw;
  }
  copy_elements(keys + front, buffer, count - front);
  return front;
}

/// The median of three elements, each chosen likewise from a third of a long range.
template <class T, class Less>
const T* choose_pivot(const T* keys, std::size_t count, Less less) {
  const std::size_t third = count / 3;
  const auto from = [&](std::size_t part) {
    const T* start = keys + part * third;
    return count < 96 ? start + third / 2 : choose_pivot(start + third / 3, third / 3, less);
  };
  const T* a = from(0);
  const T* b = from(1);
  const T* c = from(2);
  const bool a_first = less(*a, *b);
  const T* of_the_others = less(*b, *c) == a_first ? b : c;
  return less(*a, *c) == a_first ? of_the_others : a;
}

/// Partitioning, unlike merging, has no step that waits for the one before.
template <class T, class Less>
void quicksort(T* keys, std::size_t count, T* buffer, Less less, int depth_left) {
  while (count > few && depth_left-- > 0) {
    const T pivot = load<T>(choose_pivot(keys, count, less));
    std::size_t done =
        bring_forward(keys, count, buffer, [&](const T& x) { return less(x, pivot); });
    if (done == 0) {
      // The pivot is least, so all that tie with it are in place once they are in front.
      done = bring_forward(keys, count, buffer, [&](const T& x) { return !less(pivot, x); });
    } else {
      quicksort(keys, done, buffer, less, depth_left);
    }
    keys += done;
    count -= done;
  }
  count <= few ? sort_few(keys, count, buffer, less) : merge_sort(keys, count, buffer, less);
}

template <class T, class Less>
void comparison_sort(T* keys, std::size_t count, T* buffer, Less less) {
  if (std::is_sorted(keys, keys + count, less)) return;
  // Each level of quicksort keeps a few elements on the stack.
  constexpr std::size_t widest_pivot = 8 << 10;
  if constexpr (sizeof(T) > widest_pivot) {
    merge_sort(keys, count, buffer, less);
  } else {
    quicksort(keys, count, buffer, less, 2 * static_cast<int>(std::bit_width(count)));
  }
}

}  // namespace xorcube::detail
