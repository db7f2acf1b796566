// A few rows of weights times the Hankel matrix H[n][c] = samples[n + c], which is never formed.
#pragma once

#include <cstddef>
#include <span>

namespace xorcube::kernels {

/// The rows that share each load of the samples. A panel with fewer is slower.
inline constexpr std::size_t panel_rows = 4;

/// So many finite numbers must follow the last one that counts, in every input.
inline constexpr std::size_t hankel_padding = 8;

struct HankelRow {
  const double* factors = nullptr;
  /// The columns wanted, whose sums go to sums[0], sums[1], …
  std::size_t begin = 0;
  std::size_t end = 0;
  double* sums = nullptr;
  double divisor = 1;
};

struct HankelPanel {
  /// A factor that all rows have, if it is not null.
  const double* common = nullptr;
  const double* samples = nullptr;
  std::size_t terms = 0;
  std::span<const HankelRow> rows;
};

/// Sets column c of each row to Σ common[n]·factors[n]·samples[n + c] / divisor, over n < terms.
void multiply_hankel(const HankelPanel& panel);

/// out[n] = left[n]·right[n]·scale, for n < count and perhaps in the padding.
void multiply(const double* left, const double* right, double scale, std::size_t count,
              double* out);

/// The doubles in a vector of the instruction set in use.
std::size_t hankel_lanes();

}  // namespace xorcube::kernels
