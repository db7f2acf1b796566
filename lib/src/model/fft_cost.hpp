// What each way of taking a Fourier transform costs. The choice and the predictions both come from
// here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <xorcube/detail/api.hpp>
#include <xorcube/profile.hpp>

namespace xorcube {

class Model;
class PaperCube;
class Placement;

enum class FftMethod : std::uint8_t { gather, butterflies, transpose };

struct FftLoad {
  std::uint64_t length = 1;
  std::size_t width = 16;  ///< of a complex number, in bytes
  bool scrambled = false;
};

/// An array as a matrix, and how many columns, and later rows, a rank takes at a time.
struct FftShape {
  std::size_t rows = 1;
  std::size_t columns = 1;
  std::size_t tile_columns = 1;
  std::size_t tile_rows = 1;
};

struct FftChoice {
  FftMethod method = FftMethod::gather;
  /// If it is not the load's, the method serves a convolution of this length.
  std::uint64_t length = 1;
  /// For butterflies, that of a rank's own transform; one row if FFTW takes it whole.
  FftShape shape;
  double seconds = 0;
};

XORCUBE_API std::string_view name_of(FftMethod method);

/// The cheapest way that bounds each rank's memory, among those of the method named, if one is.
/// Throws an Error if the name does not fit.
FftChoice choose_fft(const PaperCube& cube, const FftLoad& load, std::string_view name = {});
XORCUBE_API FftChoice choose_fft(const Profile& profile, const Placement& placement,
                                 const Model& model, const FftLoad& load, std::string_view name);

/// The formula for `block` bytes of doubles on each rank, which become as many complex numbers. It
/// assumes that their total has only small factors.
double fft_seconds(const PaperCube& cube, double block);

namespace fft_tuning {

/// FFTW has straight-line code up to this length.
inline constexpr std::size_t longest_strided = 128;

}  // namespace fft_tuning
}  // namespace xorcube
