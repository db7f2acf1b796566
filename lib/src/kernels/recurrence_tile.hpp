// Vector kernels for filters and for recurrences of any order. They work on a tile of doubles, in
// which each row is one step and each column runs the serial loop on its own.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace xorcube::kernels {

/// Four vectors of columns hide the latency of a step.
inline constexpr std::size_t tile_lanes = 16;

/// A product of coefficients below this is taken as zero, before it turns subnormal and slow.
inline constexpr double smallest_gain = 0x1p-900;

/// Where a tile's numbers lie in an array: those of lane l are `count` from `first + l * spacing`.
struct Strips {
  std::size_t first;
  std::ptrdiff_t spacing;
  std::size_t count;
  std::size_t lanes;  ///< 1 or tile_lanes
};

/// Moves cache lines while a tile is worked on: those of the next tile's inputs come in, and those
/// of the last tile's outputs go out past the caches. All at once they would stall the processor,
/// so the kernels move a share with each step.
struct Traffic {
  static constexpr std::size_t whole_line = 256;

  const std::ptrdiff_t* next = nullptr;  ///< each line's offset in bytes, from `in` and from `out`
  const std::ptrdiff_t* end = nullptr;
  std::uintptr_t in = 0;
  std::uintptr_t out = 0;
  const double* outgoing = nullptr;  ///< the lines in that order, or null if none go out
  std::size_t share = 0;             ///< in parts of a `whole_line`
  std::size_t due = 0;
};

struct Rows {
  double* first;
  std::ptrdiff_t stride;
  std::size_t count;
  std::size_t columns;
};

/// x[i] = a[0]·x[i−1] + … + a[order−1]·x[i−order] + b[i]. A complex number takes two rows.
struct Taps {
  const double* a;
  std::size_t order;
  bool complex;
  bool per_step;  ///< whether `a` is a tile, rather than the same for all steps and columns
};

/// The kernels that touch an array of floats or doubles.
template <class T>
struct StripKernels {
  /// Number i of lane l goes to tile[i * lanes + l].
  void (*load)(const T* array, const Strips& strips, double* tile);
  void (*store)(const double* tile, const Strips& strips, T* array);
  /// Not finite if an element is not.
  double (*sum_magnitudes)(const T* array, std::size_t count);
};

struct TileKernels {
  StripKernels<float> floats;
  StripKernels<double> doubles;

  /// Moves the lines that are left.
  void (*finish)(Traffic& traffic);

  /// Filters the rows in place by one section {b0, b1, b2, 1, a1, a2}, in the transposed direct
  /// form II. `state` is two rows.
  void (*run_section)(const std::array<double, 6>& section, const Rows& rows, double* state,
                      Traffic& traffic);
  /// Replaces b by x. The rows are packed, and the earlier values of x lie just before them.
  void (*run_taps)(const Taps& taps, const Rows& rows, Traffic& traffic);
  /// Raises each column's peak to its largest magnitude.
  void (*raise_peaks)(const Rows& rows, double* peaks);
};

/// Those for this processor.
const TileKernels& tile_kernels();

}  // namespace xorcube::kernels
