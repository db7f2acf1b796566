// The bispectrum and the bicoherence of a signal whose blocks lie on the ranks in rank order. Link
// xorcube::signal, built with FFTW. Every call is collective, and fails on all ranks or none.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <xorcube/cube.hpp>
#include <xorcube/moments.hpp>

namespace xorcube::signal {

/// Values at every pair of n frequencies. Ranks hold whole rows, in rank order.
template <class T>
struct FrequencyGrid {
  /// Of both axes, as `numpy.fft.fftfreq` gives them: 0 and upward, and then the negative ones.
  std::vector<double> frequencies;
  std::size_t first_row = 0;
  std::vector<T> values;  ///< this rank's rows
};

using Bispectrum = FrequencyGrid<std::complex<double>>;
using Bicoherence = FrequencyGrid<double>;

/// Of one lag. The cumulant at (i, j) is weighted by d(i)·d(j)·d(i − j).
enum class LagWindow : std::uint8_t {
  parzen,       ///< the least variance of these
  sasaki,       ///< the least bias of any window whose transform is nowhere negative
  rectangular,  ///< none
};

/// The same on all ranks.
struct BispectrumOptions {
  std::uint64_t max_lag = 32;
  LagWindow window = LagWindow::parzen;
  /// n, which is at least 2·max_lag + 1; the next power of two unless given.
  std::optional<std::uint64_t> frequencies = std::nullopt;
  double sample_rate = 1;  ///< sets the unit of the axes, and changes no value
  // These are as in MomentOptions.
  bool unbiased = false;
  Segments segments = {};
  Partition partition = Partition::automatic;
  Summation summation = Summation::automatic;
  std::optional<std::uint64_t> memory_limit = std::nullopt;
};

/// The n of those options. Throws if they name one that is too small.
[[nodiscard]] XORCUBE_API std::uint64_t frequency_count(const BispectrumOptions& options);

/// The Fourier transform of the windowed third-order cumulants.
[[nodiscard]] XORCUBE_API Bispectrum bispectrum(Cube& cube, const Samples& block,
                                                const BispectrumOptions& options = {});

/// The same on all ranks.
struct BicoherenceOptions {
  std::uint64_t segment = 128;                          ///< its length, which is also n
  std::optional<std::uint64_t> overlap = std::nullopt;  ///< half a segment unless given
  double sample_rate = 1;
  std::optional<std::uint64_t> memory_limit = std::nullopt;
};

/// The squared bicoherence, from 0 to 1: the part of the power at f1 + f2 whose phase follows those
/// at f1 and f2 from segment to segment. Segments lose their means and take a Hann window.
[[nodiscard]] XORCUBE_API Bicoherence bicoherence(Cube& cube, const Samples& block,
                                                  const BicoherenceOptions& options = {});

/// For a caller that has yet to read its `samples`, in all: throws unless the options suit them,
/// and they and the result fit in memory.
XORCUBE_API void require_room(Cube& cube, std::uint64_t samples, const BispectrumOptions& options);
XORCUBE_API void require_room(Cube& cube, std::uint64_t samples, const BicoherenceOptions& options);

/// An SVG heat map, on rank 0, of the magnitudes where neither frequency is negative.
[[nodiscard]] XORCUBE_API std::string draw(Cube& cube, const Bispectrum& grid);
[[nodiscard]] XORCUBE_API std::string draw(Cube& cube, const Bicoherence& grid);

}  // namespace xorcube::signal
