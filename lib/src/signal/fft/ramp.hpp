#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "signal/fft/kernels.hpp"
#include "signal/fft/roots.hpp"

namespace xorcube::signal {

/// The factors ω^(step·j) for consecutive j, as one factor for each piece and one table for all.
template <class T>
class Ramp {
 public:
  /// All these powers are among the `roots`.
  Ramp(const Roots& roots, std::uint64_t step, Stretch indices) : count_{indices.count} {
    for (std::size_t i = 0; i < std::min(piece, count_); ++i) table_.emplace_back(roots(step * i));
    for (std::size_t i = 0; i < count_; i += piece) {
      starts_.push_back(roots(step * (indices.first + i)));
    }
  }

  /// Calls `apply(first, count, rotation)` for each piece, with the rotation multiplied by `scale`.
  template <class Apply>
  void for_each_piece(Direction direction, std::complex<double> scale, Apply apply) const {
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      const auto [first, count] = Stretch{0, count_}.part(i, piece);
      const std::complex<T> factor{scale * facing(direction, starts_[i])};
      apply(first, count, Rotation<T>{factor, table_.data(), direction});
    }
  }

 private:
  static constexpr std::size_t piece = 256;

  std::size_t count_;
  std::vector<std::complex<T>> table_;
  std::vector<std::complex<double>> starts_;
};

}  // namespace xorcube::signal
