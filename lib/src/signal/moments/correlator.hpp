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

/// A row on its own: sums[c] = Σ weights[n]·samples[n + c], where samples beyond the last are 0.
struct Correlation {
  /// Without the weights, samples and sums that are in no term.
  Correlation trimmed() const;

  std::span<const double> weights;
  std::span<const double> samples;
  std::span<double> sums;
};

/// By the Hankel kernel, for which the zeros and the padding must be there in memory.
void multiply_row(const Correlation& row);

/// In multiply-adds of a full panel.
inline double cost_of_products(std::size_t rows, std::size_t width, std::size_t terms) {
  return (rows == 1 ? 2 : 1) * static_cast<double>(rows * terms) * static_cast<double>(width + 4);
}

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
  /// If `rounded`, the sums are taken to be whole numbers.
  void multiply(const kernels::HankelPanel& panel, std::size_t reach, bool rounded);

  /// For a row on its own, the two halves of the terms share a transform. It undoes `load`.
  void correlate(const Correlation& row);
  static double cost_of_row(std::size_t width, std::size_t terms);

 private:
  using Complex = std::complex<double>;

  void prepare(Blocking blocking, std::size_t spectra);
  /// Of real + i·imaginary, with zeros after each and both cut to `limit`.
  void transform_parts(std::span<const double> real, std::span<const double> imaginary,
                       std::size_t limit, Complex* out);
  void multiply_pair(const kernels::HankelPanel& pair, std::size_t reach);
  /// Takes the real or the imaginary parts of the output.
  void extract(std::size_t part, const kernels::HankelRow& row, bool rounded) const;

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
