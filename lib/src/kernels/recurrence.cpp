#include "kernels/recurrence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/stream.hpp"
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/recurrence.cpp"
#include <hwy/foreach_target.h>

#include "kernels/recurrence_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

/// Short enough that a product of ordinary coefficients stays in range.
template <class T>
constexpr std::size_t tile_length = 8 * sizeof(T);

constexpr float near_one = 0.25;

/// Equal stretches that follow each other, one in each lane of D.
template <class D, bool Constant>
struct Band {
  using T = hn::TFromD<D>;
  static constexpr std::size_t lanes = lanes_of<D>;

  Steps<T> steps;
  std::size_t length = steps.count / lanes;

  HWY_INLINE Batch<D> a(std::size_t i) const {
    if constexpr (Constant) {
      Batch<D> repeated;
      for (auto& step : repeated) step = hn::Set(D{}, steps.constant);
      return repeated;
    } else {
      return load(steps.a, i);
    }
  }

  HWY_INLINE Batch<D> b(std::size_t i) const { return load(steps.b, i); }

  /// Each batch asks ahead for one lane, which covers them all in the course of a cache line.
  HWY_INLINE void prefetch(const T* array, std::size_t i) const {
    if constexpr (lanes > 1) {
      const T* first = array + i + i / batch_length<D> % 4 * length;
      for (std::size_t lane = 0; lane < lanes; lane += 4) prefetch_ahead(first + lane * length, 1);
    }
  }

  HWY_INLINE Batch<D> load(const T* array, std::size_t i) const {
    prefetch(array, i);
    return load_batch(D{}, array + i, length);
  }
};

template <class D>
HWY_INLINE std::array<hn::TFromD<D>, lanes_of<D>> unpack(D d, hn::Vec<D> v) {
  std::array<hn::TFromD<D>, lanes_of<D>> lanes;
  hn::StoreU(v, d, lanes.data());
  return lanes;
}

/// In each lane, the magnitude of the product of the coefficients from `start` to `end`, less 1.
template <class D, bool Constant>
HWY_INLINE hn::Vec<D> excess_of(const Band<D, Constant>& band, std::size_t start, std::size_t end) {
  auto excess = hn::Zero(D{});
  for (std::size_t i = start; i < end; i += batch_length<D>) {
    for (const auto& a : band.a(i)) {
      excess = hn::MulAdd(excess, hn::Abs(a), hn::Sub(hn::Abs(a), hn::Set(D{}, 1)));
    }
  }
  return excess;
}

/// Extends `gain` by a tile whose coefficients multiply to `product`. Near ±1 it needs the
/// `excess`.
template <class T>
HWY_INLINE void extend(Gain& gain, Steps<T> tile, T product, T excess) {
  const T rough_excess = std::abs(product) - 1;
  // A gain near ±1 is remembered for long, and equal tiles round it the same way, so its error
  // would add up as the serial loop's does not. The excess has digits to spare, unless factors far
  // from 1 have spoilt it.
  constexpr T tolerance = tile_length<T> * std::numeric_limits<T>::epsilon();
  if (std::abs(rough_excess) < near_one && std::abs(rough_excess - excess) < tolerance) {
    const T sign = std::copysign(T{1}, product);
    gain.multiply(sign, sign * excess);
  } else if (std::isnormal(product)) {
    gain.multiply(product, 0);
  } else {
    for (std::size_t i = 0; i < tile.count && !gain.vanishes(); ++i) {
      gain.multiply(tile.coefficient(i), 0);
    }
  }
}

template <class D, bool Constant>
void summarise(const Band<D, Constant> band, StretchSummary* summaries) {
  using T = hn::TFromD<D>;
  const D d;
  const auto one = hn::Set(d, 1);
  auto x = hn::Zero(d), peak = x, largest_b = x;
  auto to_end = one, anywhere = one;
  // The magnitude of the gain so far, and the largest it has been.
  auto so_far = one, from_start = one;

  for (std::size_t start = 0; start < band.length; start += tile_length<T>) {
    const std::size_t end = std::min(start + tile_length<T>, band.length);
    auto product = one, largest_product = one;
    for (std::size_t i = start; i < end; i += batch_length<D>) {
      const Batch<D> a = band.a(i);
      const Batch<D> b = band.b(i);
      for (std::size_t k = 0; k < batch_length<D>; ++k) {
        x = hn::MulAdd(a[k], x, b[k]);
        peak = hn::Max(peak, hn::Abs(x));
        largest_b = hn::Max(largest_b, hn::Abs(b[k]));
        to_end = hn::Max(hn::Mul(to_end, hn::Abs(a[k])), one);
        anywhere = hn::Max(anywhere, to_end);
        product = hn::Mul(product, a[k]);
        largest_product = hn::Max(largest_product, hn::Abs(product));
      }
    }
    from_start = hn::Max(from_start, hn::Mul(so_far, largest_product));
    // Never subnormal, which would be slow.
    so_far = hn::Max(hn::Mul(so_far, hn::Abs(product)), hn::Set(d, T{0x1p-60F}));

    const auto products = unpack(d, product);
    const auto near = hn::Lt(hn::Abs(hn::Sub(hn::Abs(product), one)), hn::Set(d, near_one));
    const auto excesses = unpack(d, hn::AllFalse(d, near) ? one : excess_of(band, start, end));
    for (std::size_t lane = 0; lane < band.lanes; ++lane) {
      if (summaries[lane].gain.vanishes()) continue;
      extend(summaries[lane].gain, band.steps.part(lane * band.length + start, end - start),
             products[lane], excesses[lane]);
    }
  }

  for (std::size_t lane = 0; lane < band.lanes; ++lane) {
    StretchSummary& summary = summaries[lane];
    summary.offset = unpack(d, x)[lane];
    summary.peak = unpack(d, peak)[lane];
    summary.largest_b = unpack(d, largest_b)[lane];
    summary.growth = {unpack(d, from_start)[lane], unpack(d, to_end)[lane],
                      unpack(d, anywhere)[lane]};
  }
}

template <class D, bool Constant, class T>
void solve(const Band<D, Constant> band, const T* starts, T* x) {
  const D d;
  auto previous = hn::LoadU(d, starts);
  // Results are held back for a while. Arrays often lie nearly a multiple of 4 KiB apart, and a
  // load is slow just after a store to the same place in another page.
  std::array<Batch<D>, 16> held;
  for (std::size_t start = 0; start < band.length; start += held.size() * batch_length<D>) {
    const std::size_t batches = std::min(held.size(), (band.length - start) / batch_length<D>);
    for (std::size_t j = 0, i = start; j < batches; ++j, i += batch_length<D>) {
      const Batch<D> a = band.a(i);
      const Batch<D> b = band.b(i);
      band.prefetch(x, i);
      for (std::size_t k = 0; k < batch_length<D>; ++k) {
        previous = held[j][k] = hn::MulAdd(a[k], previous, b[k]);
      }
    }
    for (std::size_t j = 0, i = start; j < batches; ++j, i += batch_length<D>) {
      store_batch(held[j], d, x + i, band.length);
    }
  }
}

/// A block as a band that fills a vector, and a band of one for the rest.
template <class T, bool Constant>
struct Bands {
  static constexpr std::size_t lanes = lanes_of<LaneCube<T>>;
  static_assert(lanes < most_stretches);

  Steps<T> all;
  std::size_t cut = lanes * stretch_length(all.count, lanes, sizeof(T), batch_length<LaneCube<T>>);
  Band<LaneCube<T>, Constant> wide{all.part(0, cut)};
  Band<OneLane<T>, Constant> rest{all.part(cut, all.count - cut)};

  std::size_t summarise_all(PerStretch<StretchSummary>& summaries) const {
    summaries.fill({});
    summarise(wide, summaries.data());
    summarise(rest, summaries.data() + lanes);
    return lanes + 1;
  }

  void solve_all(const PerStretch<T>& starts, T* x) const {
    solve(wide, starts.data(), x);
    solve(rest, starts.data() + lanes, x + cut);
  }
};

template <class T>
std::size_t summarise_either(Steps<T> steps, PerStretch<StretchSummary>& summaries) {
  return steps.a == nullptr ? Bands<T, true>{steps}.summarise_all(summaries)
                            : Bands<T, false>{steps}.summarise_all(summaries);
}

template <class T>
void solve_either(Steps<T> steps, const PerStretch<T>& starts, T* x) {
  steps.a == nullptr ? Bands<T, true>{steps}.solve_all(starts, x)
                     : Bands<T, false>{steps}.solve_all(starts, x);
}

}  // namespace

// Highway 1.0.3 dispatches only functions that are not templates.
std::size_t summarise_floats(Steps<float> steps, PerStretch<StretchSummary>& summaries) {
  return summarise_either(steps, summaries);
}
std::size_t summarise_doubles(Steps<double> steps, PerStretch<StretchSummary>& summaries) {
  return summarise_either(steps, summaries);
}
void solve_floats(Steps<float> steps, const PerStretch<float>& starts, float* x) {
  solve_either(steps, starts, x);
}
void solve_doubles(Steps<double> steps, const PerStretch<double>& starts, double* x) {
  solve_either(steps, starts, x);
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(summarise_floats);
HWY_EXPORT(summarise_doubles);
HWY_EXPORT(solve_floats);
HWY_EXPORT(solve_doubles);

std::size_t summarise_stretches(Steps<float> steps, PerStretch<StretchSummary>& summaries) {
  return HWY_DYNAMIC_DISPATCH(summarise_floats)(steps, summaries);
}

std::size_t summarise_stretches(Steps<double> steps, PerStretch<StretchSummary>& summaries) {
  return HWY_DYNAMIC_DISPATCH(summarise_doubles)(steps, summaries);
}

void solve_stretches(Steps<float> steps, const PerStretch<float>& starts, float* x) {
  HWY_DYNAMIC_DISPATCH(solve_floats)(steps, starts, x);
}

void solve_stretches(Steps<double> steps, const PerStretch<double>& starts, double* x) {
  HWY_DYNAMIC_DISPATCH(solve_doubles)(steps, starts, x);
}

}  // namespace xorcube::kernels
#endif
