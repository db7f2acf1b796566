// The vector kernels around a local sort: making keys, sifting and merging them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include <xorcube/detail/ordering.hpp>

#include "kernels/sort_keys.hpp"

namespace xorcube::kernels {

/// The kernels for one width of number.
struct SortKernels {
  void (*encode)(void* numbers, std::size_t count, KeyCode code);
  void (*decode)(void* keys, std::size_t count, KeyCode code);
  /// Merges two sorted runs of keys. One of them may be the end of `out`.
  void (*merge)(void* out, const void* a, std::size_t a_count, const void* b, std::size_t b_count);
  /// As Ordering::sift, for numbers that `code` turns into keys.
  detail::Sifted (*sift)(const void* numbers, std::size_t count, KeyCode code, std::int64_t low,
                         std::int64_t high, void* out);
  /// Whether any of these floating-point numbers is −0.0 or a NaN. Null for 1 and 2 bytes.
  bool (*any_nan_or_negative_zero)(const void* numbers, std::size_t count);
};

/// Those of RadixLoops for 8-byte keys, of which most vectors hold too few for VQSort to win.
struct RadixKernels {
  detail::KeyRange (*range)(const std::int64_t* keys, std::size_t count);
  void (*digits)(const std::int64_t* keys, std::size_t count, detail::Digit digit,
                 std::uint16_t* out);
  void (*insert)(std::int64_t* keys, std::size_t count);
  bool beat_vqsort;
};

struct SortTable {
  std::array<SortKernels, 4> by_width;  ///< 1, 2, 4 and 8 bytes
  RadixKernels radix;
};

/// The table for the best instruction set that Highway allows at this moment.
SortTable resolve_sort_table();

/// From the same, resolved once.
inline const SortTable& sort_table() {
  static const SortTable table = resolve_sort_table();
  return table;
}

inline const SortKernels& sort_kernels(std::size_t width) {
  return sort_table().by_width[std::countr_zero(width)];
}

}  // namespace xorcube::kernels
