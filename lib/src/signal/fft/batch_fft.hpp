#pragma once

#include <array>
#include <complex>
#include <cstdint>

#include "signal/fft/kernels.hpp"
#include "signal/local_fft.hpp"

namespace xorcube::signal {

enum class Along : std::uint8_t { rows, columns };

/// Unscaled transforms of the rows or columns of one matrix into the rows or columns of another.
/// FFTW's straight-line code for short lengths takes any strides at no cost. Longer transforms are
/// fast only on consecutive elements, so columns go through a buffer, a cache line's worth at a
/// time. So do rows: FFTW reads them in an order that memory serves more slowly than a copy.
template <class T>
class BatchFft {
 public:
  using Complex = std::complex<T>;

  struct Side {
    Grid<Complex> grid;  ///< to plan with; later ones have its pitch and alignment
    Along along = Along::rows;
  };

  /// For `total` transforms, taken `batch` at a time.
  BatchFft(std::size_t length, std::size_t total, std::size_t batch, Side signal, Side spectrum,
           Planning planning);

  /// From the signal to the spectrum or back, in place if it was planned so. `count` is `batch`, or
  /// what is left at the end.
  void operator()(Direction direction, const Complex* in, Complex* out, std::size_t count) const;

 private:
  struct Way {
    Side from, to;
    LocalFft<T> whole_batch, last_batch, one;
  };

  void run_through_buffer(const Way& way, const Complex* in, Complex* out, std::size_t count) const;

  const FftKernels<T>& kernels_ = FftKernels<T>::best();
  std::size_t length_;
  std::size_t batch_;
  std::size_t group_;
  Buffer<Complex> buffer_;
  std::array<Way, 2> ways_;
};

}  // namespace xorcube::signal
