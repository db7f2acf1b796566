#include "kernels/recurrence_complex.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/recurrence_complex.cpp"
#include <hwy/foreach_target.h>

#include "kernels/recurrence_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

using D = LaneCube<double>;
using Real = hn::Vec<D>;
using Complex = std::array<Real, 2>;
constexpr std::size_t lanes = lanes_of<D>;

template <class T>
HWY_INLINE Complex load(const T* from, std::ptrdiff_t spacing) {
  return {load_batch(D{}, from, spacing).front(),
          load_batch(D{}, from + 2 - batch_length<D>, spacing).back()};
}

template <class T>
HWY_INLINE void store(const Complex& x, T* to, std::ptrdiff_t spacing) {
  for (std::size_t part = 0; part < 2; part += batch_length<D>) {
    Batch<D> batch;
    for (std::size_t k = 0; k < batch.size(); ++k) batch[k] = x[part + k];
    store_batch(batch, D{}, to + part, spacing);
  }
}

/// Step by step this asks ahead for one lane, which covers them all in the course of a cache line.
template <class T>
HWY_INLINE void prefetch(const T* step, std::ptrdiff_t i, std::ptrdiff_t spacing) {
  const auto address = reinterpret_cast<std::uintptr_t>(step + i / 2 % lanes * spacing);
  __builtin_prefetch(std::bit_cast<const void*>(address + 384));
}

HWY_INLINE Real raised(Real peak, const Complex& x) {
  return hn::Max(peak, hn::Max(hn::Abs(x[0]), hn::Abs(x[1])));
}

template <class T>
void survey_lanes(const ComplexSteps& steps, std::size_t lane, ComplexSurvey& survey) {
  const D d;
  const std::ptrdiff_t spacing = 2 * steps.length;
  const T* a = static_cast<const T*>(steps.a) + lane * spacing;
  const T* b = static_cast<const T*>(steps.b) + lane * spacing;
  const Real zero = hn::Zero(d), one = hn::Set(d, 1);
  Complex x{zero, zero}, gain{one, zero};
  Real largest_b = zero, largest_x = zero, largest_gain = zero, to_end = one, growth = one;

  constexpr std::ptrdiff_t between_flushes = 64;
  for (std::ptrdiff_t start = 0; start < spacing; start += between_flushes) {
    for (std::ptrdiff_t i = start; i < std::min(start + between_flushes, spacing); i += 2) {
      prefetch(a + i, i, spacing);
      prefetch(b + i, i, spacing);
      const Complex factor = load(a + i, spacing);
      const Complex input = load(b + i, spacing);
      x = multiply_add(factor, x, input);
      gain = multiply_add(factor, gain, {zero, zero});
      const Real square = hn::MulAdd(factor[0], factor[0], hn::Mul(factor[1], factor[1]));
      to_end = hn::Max(hn::Mul(to_end, square), one);
      growth = hn::Max(growth, to_end);
      largest_b = raised(largest_b, input);
      largest_x = raised(largest_x, x);
      largest_gain = raised(largest_gain, gain);
    }
    for (Real& part : gain) {
      part = hn::IfThenZeroElse(hn::Lt(hn::Abs(part), hn::Set(d, smallest_gain)), part);
    }
  }
  for (std::size_t part = 0; part < 2; ++part) {
    hn::StoreU(gain[part], d, &survey.gain[part][lane]);
    hn::StoreU(x[part], d, &survey.offset[part][lane]);
  }
  hn::StoreU(largest_b, d, &survey.largest_b[lane]);
  hn::StoreU(largest_x, d, &survey.largest_x[lane]);
  hn::StoreU(largest_gain, d, &survey.largest_gain[lane]);
  hn::StoreU(growth, d, &survey.squared_growth[lane]);
}

/// Two vectors of stretches at a time, which hides the latency of a step.
template <class T>
void run_lanes(const ComplexSteps steps, std::size_t first, double* states, T* x) {
  const D d;
  const std::ptrdiff_t spacing = 2 * steps.length;
  const auto* a = static_cast<const T*>(steps.a);
  const auto* b = static_cast<const T*>(steps.b);
  const Complex constant{hn::Set(d, steps.constant[0]), hn::Set(d, steps.constant[1])};
  for (std::size_t lane = 0; lane < tile_lanes; lane += 2 * lanes) {
    std::array<Complex, 2> latest;
    for (std::size_t k = 0; k < 4; ++k) {
      latest[k / 2][k % 2] = hn::LoadU(d, states + k % 2 * tile_lanes + lane + k / 2 * lanes);
    }
    for (std::ptrdiff_t i = 2 * first; i < spacing; i += 2) {
#pragma GCC unroll 2
      for (std::size_t v = 0; v < 2; ++v) {
        const std::ptrdiff_t at = (lane + v * lanes) * spacing + i;
        latest[v] = multiply_add(a != nullptr ? load(a + at, spacing) : constant, latest[v],
                                 load(b + at, spacing));
        prefetch(b + at, i, spacing);
        if (a != nullptr) prefetch(a + at, i, spacing);
        if (x == nullptr) continue;
        prefetch(x + at, i, spacing);
        store(latest[v], x + at, spacing);
      }
    }
    for (std::size_t k = 0; k < 4; ++k) {
      hn::StoreU(latest[k / 2][k % 2], d, states + k % 2 * tile_lanes + lane + k / 2 * lanes);
    }
  }
}

}  // namespace

ComplexSurvey survey_either(const ComplexSteps& steps) {
  ComplexSurvey survey;
  for (std::size_t lane = 0; lane < tile_lanes; lane += lanes) {
    steps.single ? survey_lanes<float>(steps, lane, survey)
                 : survey_lanes<double>(steps, lane, survey);
  }
  return survey;
}

void run_either(const ComplexSteps& steps, std::size_t first, double* states, void* x) {
  steps.single ? run_lanes(steps, first, states, static_cast<float*>(x))
               : run_lanes(steps, first, states, static_cast<double*>(x));
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(survey_either);
HWY_EXPORT(run_either);

ComplexSurvey survey_complex(const ComplexSteps& steps) {
  return HWY_DYNAMIC_DISPATCH(survey_either)(steps);
}

void run_complex(const ComplexSteps& steps, std::size_t first, double* states, void* x) {
  HWY_DYNAMIC_DISPATCH(run_either)(steps, first, states, x);
}

}  // namespace xorcube::kernels
#endif
