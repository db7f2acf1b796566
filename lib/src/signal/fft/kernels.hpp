// The vector loops between local transforms. No pointer need be aligned.
#pragma once

#include <complex>
#include <cstddef>

#include <xorcube/direction.hpp>

#include "signal/fft/grid.hpp"

namespace xorcube::signal {

/// Multiplies element i by factor · table[i], with the table conjugated in the backward direction.
template <class T>
struct Rotation {
  std::complex<T> factor = 1;
  const std::complex<T>* table = nullptr;  ///< all ones if null
  Direction direction = Direction::forward;
};

/// Row r is rotated by factors[r] and row r of the table.
template <class T>
struct RowRotations {
  const std::complex<T>* factors = nullptr;
  Grid<const std::complex<T>> table;
  Direction direction = Direction::forward;
};

template <class T>
struct FftKernels {
  using Complex = std::complex<T>;
  using In = Grid<const Complex>;
  using Out = Grid<Complex>;

  /// For the processor that this runs on.
  static const FftKernels& best();

  void (*copy)(Out out, In in, Extents extents);
  /// The extents are those of `in`.
  void (*transpose)(Out out, In in, Extents extents);
  /// After writing past the cache, the caller must finish the streaming.
  void (*rotate_rows)(Out out, In in, Extents extents, const RowRotations<T>& rotations,
                      bool past_cache);

  // In these, `out` may be `in`.

  void (*rotate)(Complex* out, const Complex* in, std::size_t count, Rotation<T> rotation);
  /// other + sign · in, rotated.
  void (*butterfly)(Complex* out, const Complex* in, T sign, const Complex* other,
                    std::size_t count, Rotation<T> rotation);
  /// With m[i] the conjugate of mirror[count − 1 − i]: (in + m) / 2, plus (in − m) rotated.
  void (*untangle)(Complex* out, const Complex* in, const Complex* mirror, std::size_t count,
                   Rotation<T> rotation);
};

}  // namespace xorcube::signal
