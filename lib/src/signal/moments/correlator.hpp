// The sums of kernels::multiply_hankel by transforms. A row is the correlation of its weights with
// the samples: the weights are cut into blocks, the products of the blocks' spectra with those of
// the samples are added up, and one more transform gives all columns. Two rows share each complex
// transform, and all rows share the spectra of the samples.
#pragma once

#include <complex>
#include <cstddef>
#include <map>
#include <span>

#include "kernels/hankel.hpp"
#include "signal/local_fft.hpp"
#include "signal/moments/buffers.hpp"

namespace xorcube::signal::higher_order {

/// A transform of `length` gives `width` columns for `hop()` weights. A row's `reach`
/// is the number of samples, from its first column on, that meet a weight other than 0.
struct Blocking {
  /// The fastest for such rows.
  static Blocking choose(std::size_t width, std::size_t reach);

  std::size_t hop() const { return length - width + 1; }
  std::size_t blocks(std::size_t reach) const;
  /// Of two rows, in the time of a multiply-add in the Hankel kernel.
  double cost(std::size_t reach) const;

  std::size_t length = 0;
  std::size_t width = 0;
  double cost_of_block = 0;
};

class Correlator {
 public:
  /// Transforms the samples, for rows that start at column 0 and have a common factor.
  void load(Blocking blocking, std::span<const double> samples);
  void multiply(const kernels::HankelPanel& panel, std::size_t reach);

  /// Order 2 has one row, whose weights are the samples, so there it is the two halves of the terms
  /// that share a transform. This is the reach of a half.
  static std::size_t half_reach(std::size_t terms, std::size_t width) {
    return (terms + 1) / 2 + width - 1;
  }
  /// Sets `blocking.width` sums, from `first_lag` on. It undoes `load`.
  void autocorrelate(Blocking blocking, std::span<const double> samples, std::size_t terms,
                     std::size_t first_lag, double* sums);

 private:
  using Complex = std::complex<double>;

  void prepare(Blocking blocking, std::size_t spectra);
  /// Of real + i·imaginary, with zeros after each and both cut to `limit`.
  void transform_parts(std::span<const double> real, std::span<const double> imaginary,
                       std::size_t limit, Complex* out);
  void multiply_pair(const kernels::HankelPanel& pair, std::size_t reach);
  /// Takes the real or the imaginary parts of the output.
  void extract(std::size_t part, const kernels::HankelRow& row) const;

  Blocking blocking_;
  std::map<std::size_t, LocalFft<double>> plans_;  ///< by length
  const LocalFft<double>* transform_ = nullptr;
  Scratch memory_;
  std::span<Complex> input_;
  std::span<Complex> output_;
  std::span<Complex> products_;
  Complex* spectra_ = nullptr;
};

}  // namespace xorcube::signal::higher_order
