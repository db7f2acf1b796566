// Fourier transforms of an array whose blocks lie on the ranks in rank order, with NumPy's
// conventions. Part of xorcube::signal.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <xorcube/cube.hpp>
#include <xorcube/direction.hpp>
#include <xorcube/planning.hpp>

namespace xorcube {

template <class T>
concept FftPrecision = std::same_as<T, float> || std::same_as<T, double>;

enum class FftOrder : std::uint8_t {
  natural,    ///< the spectrum is in order of frequency, in the signal's blocks
  scrambled,  ///< it stays where it was computed, which saves an exchange
};

/// The same on all ranks.
struct FftOptions {
  Planning planning = Planning::estimate;
  /// "butterflies", "transpose" or "gather"; empty leaves the choice to the model.
  std::string_view algorithm;
};

/// A plan for transforms of one length, in one set of blocks.
///
/// Making it and running it are collective, and throw on all ranks if one rank's arguments will not
/// do. Running it allocates nothing. It shares the cube, which may be moved or destroyed first.
template <FftPrecision T>
class XORCUBE_API Fft {
 public:
  using Complex = std::complex<T>;

  /// This rank holds `block` elements of the signal, or none.
  Fft(Cube& cube, std::size_t block, const FftOptions& options = {});
  Fft(Cube& cube, std::size_t block, FftOrder order, const FftOptions& options = {});
  Fft(Fft&& other) noexcept;
  Fft& operator=(Fft&& other) noexcept;
  ~Fft();

  /// X[k] = Σ x[j]·exp(−2πi·jk/n). The ranges may overlap.
  void forward(std::span<const Complex> signal, std::span<Complex> spectrum);
  /// All n frequencies of a real signal, which lies apart from them. RealFft is faster.
  void forward(std::span<const T> signal, std::span<Complex> spectrum);
  /// x[j] = Σ X[k]·exp(2πi·jk/n) / n. The ranges may overlap.
  void inverse(std::span<const Complex> spectrum, std::span<Complex> signal);

  /// n, the sum of all ranks' blocks.
  std::uint64_t size() const;
  /// The length of this rank's block of the spectrum. In natural order it is `block`.
  std::size_t spectrum_block() const;
  /// The k of an element of that block.
  std::uint64_t frequency(std::size_t index) const;
  std::string_view algorithm() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Likewise between n real numbers and the frequencies 0 to ⌊n/2⌋, as numpy.fft.rfft and irfft.
template <FftPrecision T>
class XORCUBE_API RealFft {
 public:
  using Complex = std::complex<T>;

  /// The spectrum's blocks differ by at most one, the longer ones first.
  RealFft(Cube& cube, std::size_t block, const FftOptions& options = {});
  /// The ranks' `spectrum_block` add up to ⌊n/2⌋ + 1.
  RealFft(Cube& cube, std::size_t block, std::size_t spectrum_block,
          const FftOptions& options = {});
  RealFft(RealFft&& other) noexcept;
  RealFft& operator=(RealFft&& other) noexcept;
  ~RealFft();

  void forward(std::span<const T> signal, std::span<Complex> spectrum);
  /// Ignores the imaginary parts of frequencies 0 and n/2.
  void inverse(std::span<const Complex> spectrum, std::span<T> signal);

  std::uint64_t size() const;
  std::size_t spectrum_block() const;
  std::uint64_t frequency(std::size_t index) const;
  std::string_view algorithm() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

namespace detail {

template <FftPrecision T>
XORCUBE_API void transform_once(Cube& cube, Direction direction,
                                std::span<const std::complex<T>> in, std::span<std::complex<T>> out,
                                Options options);

}  // namespace detail

/// One transform in natural order, with the least planning. `out` has the length of `in`.
template <Input In, OutputFor<In> Out>
void fft(Cube& cube, In&& in, Out&& out, Options options = {}) {
  detail::transform_once<typename ElementOf<In>::value_type>(cube, Direction::forward, in, out,
                                                             options);
}

template <Input In, OutputFor<In> Out>
void ifft(Cube& cube, In&& in, Out&& out, Options options = {}) {
  detail::transform_once<typename ElementOf<In>::value_type>(cube, Direction::backward, in, out,
                                                             options);
}

}  // namespace xorcube
