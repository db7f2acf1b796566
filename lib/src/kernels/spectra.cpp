#include "kernels/spectra.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/spectra.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using D = hn::CappedTag<double, 8>;
using Vector = hn::Vec<D>;
constexpr std::size_t lanes = hn::MaxLanes(D{});

/// A plain loop, for which compilers find the shuffles of each instruction set.
template <bool First>
HWY_INLINE void conjugate_products(const double* HWY_RESTRICT left,
                                   const double* HWY_RESTRICT right, std::size_t count,
                                   double* HWY_RESTRICT sums) {
  for (std::size_t i = 0; i < 2 * count; i += 2) {
    const double real = left[i] * right[i] + left[i + 1] * right[i + 1];
    const double imaginary = left[i + 1] * right[i] - left[i] * right[i + 1];
    sums[i] = First ? real : sums[i] + real;
    sums[i + 1] = First ? imaginary : sums[i + 1] + imaginary;
  }
}

}  // namespace

Deviations deviations(const double* samples, std::size_t count, double pivot) {
  const D d;
  std::array<Vector, 4> sums{hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  std::array<Vector, 4> peaks = sums;
  std::size_t n = 0;
  for (; n + 4 * lanes <= count; n += 4 * lanes) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < 4; ++v) {
      const Vector deviation = hn::Sub(hn::LoadU(d, samples + n + v * lanes), hn::Set(d, pivot));
      sums[v] = hn::Add(sums[v], deviation);
      peaks[v] = hn::Max(peaks[v], hn::Abs(deviation));
    }
  }
  const Vector sum = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
  const Vector peak = hn::Max(hn::Max(peaks[0], peaks[1]), hn::Max(peaks[2], peaks[3]));
  Deviations result{hn::GetLane(hn::SumOfLanes(d, sum)), hn::GetLane(hn::MaxOfLanes(d, peak))};
  for (; n < count; ++n) {
    result.sum += samples[n] - pivot;
    result.largest = std::max(result.largest, std::abs(samples[n] - pivot));
  }
  return result;
}

void weigh(const double* common, const double* real, const double* imaginary, std::size_t count,
           double* out) {
  const D d;
  std::size_t n = 0;
  for (; n + lanes <= count; n += lanes) {
    const Vector factor = hn::LoadU(d, common + n);
    hn::StoreInterleaved2(hn::Mul(factor, hn::LoadU(d, real + n)),
                          hn::Mul(factor, hn::LoadU(d, imaginary + n)), d, out + 2 * n);
  }
  for (; n < count; ++n) {
    out[2 * n] = common[n] * real[n];
    out[2 * n + 1] = common[n] * imaginary[n];
  }
}

void add_conjugates(const double* left, const double* right, bool first, std::size_t count,
                    double* sums) {
  first ? conjugate_products<true>(left, right, count, sums)
        : conjugate_products<false>(left, right, count, sums);
}

void add_triples(const SpectrumBatch& batch, std::size_t first, std::size_t second,
                 std::size_t third, std::size_t count, TripleSums sums) {
  const D d;
  for (std::size_t k = 0; k < count; k += lanes) {
    Vector real = hn::Zero(d), imaginary = hn::Zero(d), power = hn::Zero(d);
    for (std::size_t at = 0; at < batch.count * batch.stride; at += batch.stride) {
      const Vector real1 = hn::Set(d, batch.real[at + first]);
      const Vector imaginary1 = hn::Set(d, batch.imaginary[at + first]);
      const Vector real2 = hn::LoadU(d, batch.real + at + second + k);
      const Vector imaginary2 = hn::LoadU(d, batch.imaginary + at + second + k);
      const Vector real3 = hn::LoadU(d, batch.real + at + third + k);
      const Vector imaginary3 = hn::LoadU(d, batch.imaginary + at + third + k);
      const Vector real12 = hn::NegMulAdd(imaginary1, imaginary2, hn::Mul(real1, real2));
      const Vector imaginary12 = hn::MulAdd(real1, imaginary2, hn::Mul(imaginary1, real2));
      real = hn::Add(real, hn::MulAdd(real12, real3, hn::Mul(imaginary12, imaginary3)));
      imaginary =
          hn::Add(imaginary, hn::NegMulAdd(real12, imaginary3, hn::Mul(imaginary12, real3)));
      power = hn::MulAdd(hn::Set(d, batch.power[at + first]),
                         hn::LoadU(d, batch.power + at + second + k), power);
    }
    hn::StoreU(hn::Add(real, hn::LoadU(d, sums.real + k)), d, sums.real + k);
    hn::StoreU(hn::Add(imaginary, hn::LoadU(d, sums.imaginary + k)), d, sums.imaginary + k);
    hn::StoreU(hn::Add(power, hn::LoadU(d, sums.power + k)), d, sums.power + k);
  }
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(deviations);
HWY_EXPORT(weigh);
HWY_EXPORT(add_conjugates);
HWY_EXPORT(add_triples);

Deviations sum_deviations(std::span<const double> samples, double pivot) {
  // By halves, so that the error grows with the logarithm of the length.
  constexpr std::size_t longest_run = 2048;
  if (samples.size() <= longest_run) {
    return HWY_DYNAMIC_DISPATCH(deviations)(samples.data(), samples.size(), pivot);
  }
  const std::size_t half = samples.size() / 64 * 32;
  const Deviations left = sum_deviations(samples.first(half), pivot);
  const Deviations right = sum_deviations(samples.subspan(half), pivot);
  return {left.sum + right.sum, std::max(left.largest, right.largest)};
}

void weigh_pair(const double* common, const double* real, const double* imaginary,
                std::span<std::complex<double>> out) {
  HWY_DYNAMIC_DISPATCH(weigh)
  (common, real, imaginary, out.size(), reinterpret_cast<double*>(out.data()));
}

void add_conjugate_products(const std::complex<double>* left, const std::complex<double>* right,
                            bool first, std::span<std::complex<double>> sums) {
  HWY_DYNAMIC_DISPATCH(add_conjugates)
  (reinterpret_cast<const double*>(left), reinterpret_cast<const double*>(right), first,
   sums.size(), reinterpret_cast<double*>(sums.data()));
}

void add_triple_products(const SpectrumBatch& batch, std::size_t first, std::size_t second,
                         std::size_t third, std::size_t count, TripleSums sums) {
  HWY_DYNAMIC_DISPATCH(add_triples)(batch, first, second, third, count, sums);
}

}  // namespace xorcube::kernels
#endif
