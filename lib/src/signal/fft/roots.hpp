#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include <xorcube/direction.hpp>

namespace xorcube::signal {

/// The powers of exp(−2πi/n), right to about an ulp, from two tables of √n entries.
class Roots {
 public:
  explicit Roots(std::uint64_t n);

  /// `power` is below n.
  std::complex<double> operator()(std::uint64_t power) const {
    const std::complex<double> a = coarse_[power >> fine_bits_];
    const std::complex<double> b = fine_[power & (fine_.size() - 1)];
    return {a.real() + (a.real() * b.real() - a.imag() * b.imag()),
            a.imag() + (a.real() * b.imag() + a.imag() * b.real())};
  }

 private:
  int fine_bits_;
  std::vector<std::complex<double>> coarse_;
  /// Less one, so that their rounding hardly shows in the product.
  std::vector<std::complex<double>> fine_;
};

/// Backward transforms take the conjugates of the forward ones' factors.
template <class T>
std::complex<T> facing(Direction direction, std::complex<T> forward_factor) {
  return direction == Direction::forward ? forward_factor : std::conj(forward_factor);
}

/// What NumPy multiplies a transform of length n by.
inline double scale_of(Direction direction, std::uint64_t n) {
  return direction == Direction::forward ? 1 : 1 / static_cast<double>(n);
}

}  // namespace xorcube::signal
