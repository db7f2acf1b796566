// The loops around the transforms of higher-order statistics.
#pragma once

#include <complex>
#include <cstddef>
#include <span>

namespace xorcube::kernels {

struct Deviations {
  double sum = 0;      ///< not finite if a sample is not
  double largest = 0;  ///< in magnitude
};

/// Of the samples from `pivot`.
Deviations sum_deviations(std::span<const double> samples, double pivot);

/// out[n] = common[n]·(real[n] + i·imaginary[n])
void weigh_pair(const double* common, const double* real, const double* imaginary,
                std::span<std::complex<double>> out);

/// sums[f] += left[f]·conj(right[f]), or = if `first`. `sums` is apart from both.
void add_conjugate_products(const std::complex<double>* left, const std::complex<double>* right,
                            bool first, std::span<std::complex<double>> sums);

/// Spectra as separate parts, one every `stride` numbers, each with eight finite numbers after it.
struct SpectrumBatch {
  const double* real = nullptr;
  const double* imaginary = nullptr;
  const double* power = nullptr;
  std::size_t stride = 0;
  std::size_t count = 0;
};

/// Sums over spectra, of X(f1)·X(f2)·conj(X(f1 + f2)) and of |X(f1)·X(f2)|².
struct TripleSums {
  double* real = nullptr;
  double* imaginary = nullptr;
  double* power = nullptr;
};

/// Adds to `count` sums, a multiple of eight. For sum k, the three factors lie at the places
/// `first`, `second + k` and `third + k` of each spectrum.
void add_triple_products(const SpectrumBatch& batch, std::size_t first, std::size_t second,
                         std::size_t third, std::size_t count, TripleSums sums);

}  // namespace xorcube::kernels
