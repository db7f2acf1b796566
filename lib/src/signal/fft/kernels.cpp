#include "signal/fft/kernels.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "signal/fft/kernels.cpp"
#include <hwy/foreach_target.h>

#include "signal/fft/complex_vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::signal::HWY_NAMESPACE {
namespace {

template <class T>
using In = Grid<const std::complex<T>>;
template <class T>
using Out = Grid<std::complex<T>>;

/// The processor does not foresee short rows that lie far apart.
template <class Element>
HWY_INLINE void prefetch_later_row(Grid<Element> grid, std::size_t row, std::size_t columns) {
  constexpr std::size_t rows_ahead = 8;
  constexpr std::size_t longest_unforeseen = 1024;
  constexpr std::size_t far_apart = 2048;
  if (grid.pitch * sizeof(Element) < far_apart) return;
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(grid.data) +
                               (row + rows_ahead) * grid.pitch * sizeof(Element);
  const std::uintptr_t end = start + std::min(columns * sizeof(Element), longest_unforeseen);
  for (auto at = start & -kernels::cache_line; at < end; at += kernels::cache_line) {
    __builtin_prefetch(std::bit_cast<const void*>(at));
  }
}

template <class T>
void copy(Out<T> out, In<T> in, Extents extents) {
  for (std::size_t row = 0; row < extents.rows; ++row) {
    prefetch_later_row(in, row, extents.columns);
    prefetch_later_row(out, row, extents.columns);
    const std::complex<T>* from = in.from(row, 0).data;
    std::complex<T>* to = out.from(row, 0).data;
    in_vectors<T>(extents.columns, [&]<class V>(V, std::size_t i)
                                       XORCUBE_INLINE_LAMBDA { V::load(from + i).store(to + i); });
  }
}

/// Of the whole squares that fit, in an order that finishes with the cache lines it starts.
template <class T>
HWY_INLINE void transpose_squares(Out<T> out, In<T> in, Extents extents) {
  constexpr std::size_t side = Vector<T>::size;
  constexpr std::size_t band = 2 * per_line<std::complex<T>>;
  if (extents.rows > extents.columns) {
    for (std::size_t row = 0; row < extents.rows; row += side) {
      for (std::size_t column = 0; column < extents.columns; column += side) {
        Vector<T>::transpose(out.from(column, row), in.from(row, column));
      }
    }
    return;
  }
  for (std::size_t first = 0; first < extents.rows; first += band) {
    const std::size_t last = std::min(first + band, extents.rows);
    for (std::size_t column = 0; column < extents.columns; column += side) {
      for (std::size_t row = first; row < last; row += side) {
        Vector<T>::transpose(out.from(column, row), in.from(row, column));
      }
    }
  }
}

template <class T>
void transpose(Out<T> out, In<T> in, Extents extents) {
  constexpr std::size_t side = Vector<T>::size;
  const Extents squares{extents.rows / side * side, extents.columns / side * side};
  transpose_squares<T>(out, in, squares);
  const auto move = [&](std::size_t row, std::size_t column) {
    *out.from(column, row).data = *in.from(row, column).data;
  };
  for (std::size_t row = squares.rows; row < extents.rows; ++row) {
    for (std::size_t column = 0; column < extents.columns; ++column) move(row, column);
  }
  for (std::size_t column = squares.columns; column < extents.columns; ++column) {
    for (std::size_t row = 0; row < squares.rows; ++row) move(row, column);
  }
}

/// Calls `finish(V{}, i, turn)` for the vector at each i, where `turn` rotates that vector.
template <class T, class Finish>
HWY_INLINE void with_rotation(std::size_t count, const Rotation<T> rotation, Finish finish) {
  const T turn = rotation.direction == Direction::forward ? 1 : -1;
  if (rotation.table == nullptr) {
    in_vectors<T>(count, [&]<class V>(V, std::size_t i) XORCUBE_INLINE_LAMBDA {
      finish(V{}, i, [&](V x) XORCUBE_INLINE_LAMBDA { return x.times(rotation.factor); });
    });
  } else {
    in_vectors<T>(count, [&]<class V>(V, std::size_t i) XORCUBE_INLINE_LAMBDA {
      finish(V{}, i, [&](V x) XORCUBE_INLINE_LAMBDA {
        return x.times(V::load(rotation.table + i), turn).times(rotation.factor);
      });
    });
  }
}

template <class T>
HWY_INLINE void rotate(std::complex<T>* out, const std::complex<T>* in, std::size_t count,
                       Rotation<T> rotation) {
  with_rotation(count, rotation, [=]<class V>(V, std::size_t i, auto turn) XORCUBE_INLINE_LAMBDA {
    turn(V::load(in + i)).store(out + i);
  });
}

template <class T>
void rotate_rows(Out<T> out, In<T> in, Extents extents, const RowRotations<T>& rotations,
                 bool past_cache) {
  const std::uintptr_t edges =
      reinterpret_cast<std::uintptr_t>(out.data) | (out.pitch | extents.columns) * sizeof *out.data;
  const bool in_whole_lines = edges % kernels::cache_line == 0;
  for (std::size_t row = 0; row < extents.rows; ++row) {
    const Rotation<T> rotation{rotations.factors[row], rotations.table.from(row, 0).data,
                               rotations.direction};
    const std::complex<T>* from = in.from(row, 0).data;
    std::complex<T>* to = out.from(row, 0).data;
    if (past_cache && in_whole_lines) {
      with_rotation(extents.columns, rotation,
                    [=]<class V>(V, std::size_t i, auto turn)
                        XORCUBE_INLINE_LAMBDA { turn(V::load(from + i)).stream(to + i); });
    } else {
      prefetch_later_row(in, row, extents.columns);
      prefetch_later_row(out, row, extents.columns);
      rotate<T>(to, from, extents.columns, rotation);
    }
  }
}

template <class T>
void butterfly(std::complex<T>* out, const std::complex<T>* in, T sign,
               const std::complex<T>* other, std::size_t count, Rotation<T> rotation) {
  with_rotation(count, rotation, [=]<class V>(V, std::size_t i, auto turn) XORCUBE_INLINE_LAMBDA {
    turn(V::load(other + i).plus(sign, V::load(in + i))).store(out + i);
  });
}

template <class T>
void untangle(std::complex<T>* out, const std::complex<T>* in, const std::complex<T>* mirror,
              std::size_t count, Rotation<T> rotation) {
  with_rotation(count, rotation, [=]<class V>(V, std::size_t i, auto turn) XORCUBE_INLINE_LAMBDA {
    const V own = V::load(in + i);
    const V image = V::load(mirror + count - i - V::size).mirrored();
    turn(own.plus(-1, image)).plus(0.5, own.plus(1, image)).store(out + i);
  });
}

template <class T>
constexpr FftKernels<T> table{copy<T>,   transpose<T>, rotate_rows<T>,
                              rotate<T>, butterfly<T>, untangle<T>};

}  // namespace

const FftKernels<float>* float_kernels() { return &table<float>; }
const FftKernels<double>* double_kernels() { return &table<double>; }

}  // namespace xorcube::signal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::signal {

HWY_EXPORT(float_kernels);
HWY_EXPORT(double_kernels);

template <class T>
const FftKernels<T>& FftKernels<T>::best() {
  if constexpr (std::is_same_v<T, float>) {
    return *HWY_DYNAMIC_DISPATCH(float_kernels)();
  } else {
    return *HWY_DYNAMIC_DISPATCH(double_kernels)();
  }
}

template struct FftKernels<float>;
template struct FftKernels<double>;

}  // namespace xorcube::signal
#endif
