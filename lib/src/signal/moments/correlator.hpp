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

/// A transform of `length` gives `width` columns for all but `width` − 1 weights. A row's `reach`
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
  /// For the columns from `first_column` on. `samples` starts at column 0, and zeros follow it.
  void load(Blocking blocking, std::span<const double> samples, std::size_t first_column,
            std::size_t reach);

  /// The rows lie within those columns, and reach no further than was said.
  void multiply(const kernels::HankelPanel& panel, std::size_t reach);

 private:
  using Complex = std::complex<double>;

  void multiply_pair(const kernels::HankelPanel& pair, std::size_t reach);
  void transform_input(std::size_t filled, Complex* out);

  Blocking blocking_;
  std::size_t first_column_ = 0;
  std::map<std::size_t, LocalFft<double>> plans_;  ///< by length
  const LocalFft<double>* transform_ = nullptr;
  Scratch memory_;
  std::span<Complex> input_;
  std::span<Complex> output_;
  std::span<Complex> products_;
  Complex* spectra_ = nullptr;
};

}  // namespace xorcube::signal::higher_order
