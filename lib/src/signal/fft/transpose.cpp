// The signal as a matrix of r rows and c columns: transform the columns, multiply element (k, j) by
// ω^(kj), and transform the rows. Element (k, l) is then frequency k + r·l, so the spectrum in its
// natural order is the transpose. The inverse retraces these steps.
//
// Each of the two passes takes a tile at a time through all its steps, the exchanges included, so
// the array crosses the memory bus only twice.
//
// Any p, and any length with suitable factors. Three all-to-alls, or two in scrambled order.
#include <algorithm>
#include <vector>

#include "signal/fft/batch_fft.hpp"
#include "signal/fft/method.hpp"
#include "signal/fft/roots.hpp"
#include "signal/fft/tiles.hpp"

namespace xorcube::signal {
namespace {

/// ω^(kj) for some rows k, as a factor for the tile's first column times a table for the distance
/// from it. The backward factors also divide by the length.
template <class T>
class Twiddles {
 public:
  using Complex = std::complex<T>;

  Twiddles(std::uint64_t length, Stretch rows, std::size_t width)
      : length_{length},
        rows_{rows},
        width_{width},
        roots_{length},
        table_{rows.count * width},
        factors_(rows.count) {
    for (std::size_t row = 0; row < rows.count; ++row) {
      for (std::size_t j = 0; j < width; ++j) {
        table_.data()[row * width + j] = Complex{roots_((rows.first + row) * j)};
      }
    }
  }

  /// Forward, `out` is the whole matrix, and backward `in` is.
  void apply(Direction direction, Grid<Complex> out, Grid<const Complex> in, Stretch columns) {
    const double scale = scale_of(direction, length_);
    for (std::size_t row = 0; row < rows_.count; ++row) {
      factors_[row] =
          Complex{scale * facing(direction, roots_((rows_.first + row) * columns.first))};
    }
    const bool past_cache = direction == Direction::forward &&
                            kernels::worth_streaming(rows_.count * out.pitch * sizeof(Complex));
    FftKernels<T>::best().rotate_rows(out, in, {rows_.count, columns.count},
                                      {factors_.data(), {table_.data(), width_}, direction},
                                      past_cache);
  }

 private:
  std::uint64_t length_;
  Stretch rows_;
  std::size_t width_;
  Roots roots_;
  Buffer<Complex> table_;
  std::vector<Complex> factors_;
};

template <class T>
class Transpose final : public Method<T> {
 public:
  using Complex = std::complex<T>;
  using enum Along;

  Transpose(const Task& task, const FftShape& shape);

  void forward(const Complex* in, Complex* out) override;
  void inverse(const Complex* in, Complex* out) override;
  void convolve(Complex* data, const Complex* filter, Direction direction) override;

  void rehearse() override {
    signal_.rehearse();
    first_pass_.rehearse(trays_);
    if (unpadded_.rows() != 0) unpadded_.rehearse(trays_);
    if (!spectrum_) return;
    spectrum_->rehearse();
    second_pass_.rehearse(trays_);
  }

  Frequencies scrambled() const override {
    return {own_rows_.first, {own_rows_.count, matrix_.columns}, matrix_.rows};
  }

 private:
  Grid<Complex> work() const { return {work_.data(), skewed_pitch<Complex>(matrix_.columns)}; }
  Complex* tray() const { return trays_.tile.data(); }
  /// Counted from this rank's first.
  Stretch rows_in(std::size_t tile) const {
    return Stretch{0, own_rows_.count}.part(tile, second_pass_.width());
  }

  /// From the tray into the work array.
  void columns_forward(std::size_t tile) {
    column_fft_(Direction::forward, tray(), tray(), first_pass_.columns(tile).count);
    first_pass_.scatter(trays_, tile, [&](Grid<Complex> packed, Stretch part) {
      twiddles_.apply(Direction::forward, work().from(0, part.first), packed, part);
    });
  }

  void columns_backward(std::size_t tile) {
    first_pass_.gather(trays_, tile, [&](Grid<Complex> packed, Stretch part) {
      twiddles_.apply(Direction::backward, packed, work().from(0, part.first), part);
    });
    column_fft_(Direction::backward, tray(), tray(), first_pass_.columns(tile).count);
  }

  void gather(const Tiles<Complex>& tiles, std::size_t tile, const RowView<Complex>& view,
              const Complex* block) const {
    tiles.gather(trays_, tile, [&](Grid<Complex> packed, Stretch part) {
      view.for_each_strip(block, [&](Grid<const Complex> strip, Stretch held) {
        kernels_.copy(packed.from(held.first, 0), strip.from(0, part.first),
                      {held.count, part.count});
      });
    });
  }

  void scatter(const Tiles<Complex>& tiles, std::size_t tile, const RowView<Complex>& view,
               Complex* block) const {
    tiles.scatter(trays_, tile, [&](Grid<Complex> packed, Stretch part) {
      view.for_each_strip(block, [&](Grid<Complex> strip, Stretch held) {
        kernels_.copy(strip.from(0, part.first), packed.from(held.first, 0),
                      {held.count, part.count});
      });
    });
  }

  const FftKernels<T>& kernels_ = FftKernels<T>::best();
  Extents matrix_;
  Stretch own_rows_;
  Buffer<Complex> work_;
  RowView<Complex> signal_;
  std::optional<RowView<Complex>> spectrum_;  ///< in natural order
  Tiles<Complex> first_pass_;
  Tiles<Complex> unpadded_;     ///< the rows of the first pass that a convolution reads and writes
  Tiles<Complex> second_pass_;  ///< of the transposed matrix
  typename Tiles<Complex>::Trays trays_;
  Twiddles<T> twiddles_;
  BatchFft<T> column_fft_;
  BatchFft<T> row_fft_;
};

template <class T>
Transpose<T>::Transpose(const Task& task, const FftShape& shape)
    : matrix_{shape.rows, shape.columns},
      own_rows_{task.ranks.share(task.ranks.me, shape.rows)},
      work_{own_rows_.count * skewed_pitch<Complex>(shape.columns)},
      signal_{task.ranks, matrix_, task.signal},
      first_pass_{task.ranks, matrix_, shape.tile_columns},
      unpadded_{first_pass_.top(ceil_div<std::size_t>(task.unpadded, shape.columns))},
      second_pass_{task.ranks, {shape.columns, shape.rows}, shape.tile_rows},
      trays_{std::max(first_pass_.tray_size(),
                      task.spectrum ? second_pass_.tray_size()
                                    : shape.tile_rows * skewed_pitch<Complex>(shape.columns))},
      twiddles_{task.signal.total(), own_rows_, shape.tile_columns},
      column_fft_{shape.rows,
                  task.ranks.share(task.ranks.me, shape.columns).count,
                  shape.tile_columns,
                  {{tray(), first_pass_.pitch()}, columns},
                  {{tray(), first_pass_.pitch()}, columns},
                  task.planning},
      row_fft_{shape.columns,
               own_rows_.count,
               shape.tile_rows,
               {work(), rows},
               {{tray(), task.spectrum ? second_pass_.pitch() : work().pitch},
                task.spectrum ? columns : rows},
               task.planning} {
  if (task.spectrum) {
    spectrum_.emplace(task.ranks, Extents{shape.columns, shape.rows}, *task.spectrum);
  }
}

template <class T>
void Transpose<T>::forward(const Complex* in, Complex* out) {
  signal_.fetch(in);
  for (std::size_t tile = 0; tile < first_pass_.count(); ++tile) {
    gather(first_pass_, tile, signal_, in);
    columns_forward(tile);
  }
  kernels::finish_streaming();

  for (std::size_t tile = 0; tile < second_pass_.count(); ++tile) {
    const auto [first, count] = rows_in(tile);
    row_fft_(Direction::forward, work().from(first, 0).data, tray(), count);
    if (spectrum_) {
      scatter(second_pass_, tile, *spectrum_, out);
    } else {
      kernels_.copy({out + first * matrix_.columns, matrix_.columns}, {tray(), work().pitch},
                    {count, matrix_.columns});
    }
  }
  if (spectrum_) spectrum_->deliver(out);
}

template <class T>
void Transpose<T>::inverse(const Complex* in, Complex* out) {
  if (spectrum_) spectrum_->fetch(in);
  for (std::size_t tile = 0; tile < second_pass_.count(); ++tile) {
    const auto [first, count] = rows_in(tile);
    if (spectrum_) {
      gather(second_pass_, tile, *spectrum_, in);
    } else {
      kernels_.copy({tray(), work().pitch}, {in + first * matrix_.columns, matrix_.columns},
                    {count, matrix_.columns});
    }
    row_fft_(Direction::backward, tray(), work().from(first, 0).data, count);
  }

  for (std::size_t tile = 0; tile < first_pass_.count(); ++tile) {
    columns_backward(tile);
    scatter(first_pass_, tile, signal_, out);
  }
  signal_.deliver(out);
}

/// The rows of padding never travel, and the spectrum never leaves the cache.
template <class T>
void Transpose<T>::convolve(Complex* data, const Complex* filter, Direction direction) {
  const Grid<Complex> held{data, matrix_.columns};
  const std::size_t held_rows = unpadded_.own_rows();
  for (std::size_t tile = 0; tile < first_pass_.count(); ++tile) {
    unpadded_.gather(trays_, tile, [&](Grid<Complex> packed, Stretch part) {
      kernels_.copy(packed, held.from(0, part.first), {held_rows, part.count});
    });
    std::fill(tray() + unpadded_.rows() * first_pass_.pitch(),
              tray() + matrix_.rows * first_pass_.pitch(), Complex{});
    columns_forward(tile);
  }
  kernels::finish_streaming();

  for (std::size_t tile = 0; tile < second_pass_.count(); ++tile) {
    const auto [first, count] = rows_in(tile);
    row_fft_(Direction::forward, work().from(first, 0).data, tray(), count);
    for (std::size_t i = 0; i < count; ++i) {
      Complex* const row = tray() + i * work().pitch;
      kernels_.rotate(row, row, matrix_.columns,
                      {1, filter + (first + i) * matrix_.columns, direction});
    }
    row_fft_(Direction::backward, tray(), work().from(first, 0).data, count);
  }

  for (std::size_t tile = 0; tile < first_pass_.count(); ++tile) {
    columns_backward(tile);
    unpadded_.scatter(trays_, tile, [&](Grid<Complex> packed, Stretch part) {
      kernels_.copy(held.from(0, part.first), packed, {held_rows, part.count});
    });
  }
}

}  // namespace

template <class T>
auto Methods<T>::transpose(const Task& task, const FftShape& shape) -> Pointer {
  return std::make_unique<Transpose<T>>(task, shape);
}

template auto Methods<float>::transpose(const Task&, const FftShape&) -> Pointer;
template auto Methods<double>::transpose(const Task&, const FftShape&) -> Pointer;

}  // namespace xorcube::signal
