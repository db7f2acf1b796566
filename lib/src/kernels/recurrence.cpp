#include "kernels/recurrence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/recurrence.cpp"
#include <hwy/foreach_target.h>

#include "kernels/recurrence_band-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

/// Short enough that a product of ordinary coefficients stays in range.
template <class T>
constexpr std::size_t tile_length = std::is_same_v<T, float> ? 32 : 128;

/// The gain of a tile whose coefficients multiply to `product`. Near ±1 it needs the `deficit`,
/// which is 1 less the magnitude.
template <class T>
HWY_INLINE GainOf<WideCarry<T>> gain_of(Steps<T> tile, Carry<T> product, double deficit) {
  using Result = GainOf<WideCarry<T>>;
  if constexpr (!is_complex<T>) {
    // A gain near ±1 is remembered for long, and equal tiles round it the same way, so its error
    // would add up as the serial loop's does not. The deficit has digits to spare, unless factors
    // far from 1 have spoilt it.
    constexpr T tolerance = tile_length<T> * std::numeric_limits<T>::epsilon();
    const T rough_deficit = 1 - std::abs(product);
    if (std::abs(rough_deficit) < 0.25 && std::abs(rough_deficit - deficit) < tolerance) {
      const double sign = std::copysign(1.0, product);
      return Result{sign, -sign * deficit};
    }
  }
  if (std::isnormal(static_cast<PartOf<Carry<T>>>(largest_part(product)))) return Result{product};
  Result gain;
  for (std::size_t i = 0; i < tile.count && !gain.vanishes(); ++i) {
    gain *= Result{tile.coefficient(i)};
  }
  return gain;
}

/// Out of line, which leaves the registers to the loop around it.
template <class T, class D>
XORCUBE_OUT_OF_LINE void extend_gains(const Band<T, D, false>& band, std::size_t start,
                                      std::size_t end, const Carry<T>* products,
                                      const hn::TFromD<D>* deficits, StretchSummary<T>* summaries) {
  for (std::size_t lane = 0; lane < band.lanes; ++lane) {
    if (summaries[lane].gain.vanishes()) continue;
    summaries[lane].gain *= gain_of(band.steps.part(lane * band.length + start, end - start),
                                    products[lane], deficits[lane]);
  }
}

/// Follows the products of a band's varying coefficients, tile by tile.
template <class T, class D>
class Products {
  using Lanes = Band<T, D, false>;
  using V = hn::Vec<D>;

 public:
  HWY_INLINE explicit Products(V one) : one_(one) {}

  HWY_INLINE void step(const typename Lanes::Number& a) {
    to_end_ = hn::Max(hn::Mul(to_end_, Lanes::size(a)), one_);
    anywhere_ = hn::Max(anywhere_, to_end_);
    in_tile_ = multiply(a, in_tile_);
    largest_in_tile_ = hn::Max(largest_in_tile_, Lanes::size(in_tile_));
    if constexpr (!is_complex<T>) {
      deficit_ = hn::MulAdd(deficit_, Lanes::size(a), hn::Sub(one_, Lanes::size(a)));
    }
  }

  HWY_INLINE void end_tile(const Lanes& band, std::size_t start, std::size_t end,
                           StretchSummary<T>* summaries) {
    from_start_ = hn::Max(from_start_, hn::Mul(so_far_, largest_in_tile_));
    // Never subnormal, which would be slow.
    const V least = Lanes::size(Lanes::broadcast(0x1p-60F));
    so_far_ = hn::Max(hn::Mul(so_far_, Lanes::size(in_tile_)), least);

    extend_gains(band, start, end, Lanes::unpack(in_tile_).data(), Lanes::unpack(deficit_).data(),
                 summaries);
    in_tile_ = Lanes::broadcast(1);
    largest_in_tile_ = one_;
    deficit_ = hn::Zero(D{});
  }

  HWY_INLINE Growth growth(std::size_t lane) const {
    return {Lanes::unpack(Lanes::magnitude_from(from_start_))[lane],
            Lanes::unpack(Lanes::magnitude_from(to_end_))[lane],
            Lanes::unpack(Lanes::magnitude_from(anywhere_))[lane]};
  }

 private:
  V one_;
  typename Lanes::Number in_tile_ = Lanes::broadcast(1);
  V deficit_ = hn::Zero(D{});
  // The rest are sizes.
  V largest_in_tile_ = one_;
  V so_far_ = one_;  // of the product of the earlier tiles
  V from_start_ = one_;
  V to_end_ = one_;
  V anywhere_ = one_;
};

template <class T, class D, bool Constant>
XORCUBE_OUT_OF_LINE void summarise(const Band<T, D, Constant> band, StretchSummary<T>* summaries) {
  auto x = band.broadcast(0);
  auto peak = hn::Zero(D{}), largest_b = peak;
  Products<T, D> products{hn::Set(D{}, 1)};
  for (std::size_t start = 0; start < band.length; start += tile_length<T>) {
    const std::size_t end = std::min(start + tile_length<T>, band.length);
    for (std::size_t i = start; i < end; i += band.stride) {
      const auto a = band.a(i);
      const auto b = band.b(i);
      for (std::size_t k = 0; k < band.stride; ++k) {
        x = multiply_add(a[k], x, b[k]);
        peak = hn::Max(peak, band.largest_part(x));
        largest_b = hn::Max(largest_b, band.largest_part(b[k]));
        if constexpr (!Constant) products.step(a[k]);
      }
    }
    if constexpr (!Constant) products.end_tile(band, start, end, summaries);
  }

  for (std::size_t lane = 0; lane < band.lanes; ++lane) {
    StretchSummary<T>& summary = summaries[lane];
    summary.offset = band.unpack(x)[lane];
    summary.peak = band.unpack(peak)[lane];
    summary.largest_b = band.unpack(largest_b)[lane];
    summary.growth = products.growth(lane);
  }
  if constexpr (Constant) {
    const auto gain = GainOf<WideCarry<T>>{band.constant}.power(band.length);
    const double growth = std::max(std::abs(gain.times(1)), 1.0);
    for (std::size_t lane = 0; lane < band.lanes; ++lane) {
      summaries[lane].gain = gain;
      summaries[lane].growth = {growth, growth, growth};
    }
  }
}

/// The step from which on the coefficients of every lane multiply to less than the square of the
/// precision, if there is one late enough to save much.
template <class T, class D, bool Constant>
XORCUBE_OUT_OF_LINE std::optional<std::size_t> start_of_memory(const Band<T, D, Constant> band) {
  constexpr std::size_t between_looks = 16;
  constexpr std::size_t longest_memory = 1 << 16;
  constexpr auto epsilon = std::numeric_limits<hn::TFromD<D>>::epsilon();
  const D d;
  const auto negligible = band.size(band.broadcast(epsilon * epsilon / 256));
  const auto half_negligible = hn::Sqrt(negligible);
  const std::size_t most = std::min(band.length / 3, longest_memory);
  auto product = hn::Set(d, 1);
  for (std::size_t seen = between_looks; seen <= most; seen += between_looks) {
    const std::size_t start = band.length - seen;
    auto factor = hn::Set(d, 1);
    for (std::size_t i = start; i < start + between_looks; i += band.stride) {
      for (const auto& a : band.a(i)) factor = hn::Mul(factor, band.size(a));
    }
    product = hn::Mul(product, factor);
    product = hn::IfThenZeroElse(hn::Lt(product, negligible), product);
    if (hn::AllTrue(d, hn::Eq(product, hn::Zero(d)))) return start;
    if (seen > most / 2 && !hn::AllTrue(d, hn::Lt(product, half_negligible))) break;
  }
  return std::nullopt;
}

/// Advances `carries` from step `first` of each stretch to its end.
template <class T, class D, bool Constant>
XORCUBE_OUT_OF_LINE void run(const Band<T, D, Constant> band, std::size_t first, Carry<T>* carries,
                             T* x) {
  auto latest = band.pack(carries);
  // Results are held back for a while. Arrays often lie nearly a multiple of 4 KiB apart, and a
  // load is slow just after a store to the same place in another page.
  std::array<typename Band<T, D, Constant>::Numbers, 16> held;
  constexpr std::size_t lag = held.size() * band.stride;
  for (std::size_t i = first; i < band.length + lag; i += band.stride) {
    auto& results = held[i / band.stride % held.size()];
    if (x != nullptr && i >= first + lag) band.store(results, x, i - lag);
    if (i >= band.length) continue;
    const auto a = band.a(i);
    const auto b = band.b(i);
    for (std::size_t k = 0; k < band.stride; ++k) {
      latest = multiply_add(a[k], latest, b[k]);
      for (std::size_t p = 0; p < band.parts; ++p) results[k][p] = latest[p];
    }
  }
  band.unpack(latest, carries);
}

/// A block as a band that fills a vector, and a band of one for the rest.
template <class T, bool Constant>
struct Bands {
  using Wide = Band<T, LaneCube<PartOf<Carry<T>>>, Constant>;
  static constexpr std::size_t lanes = Wide::lanes;
  static_assert(lanes < PerStretch<T>{}.size());

  Steps<T> all;
  std::size_t cut = lanes * stretch_length(all.count, lanes, sizeof(T), Wide::stride);
  Wide wide{all.part(0, cut)};
  Band<T, OneLane<PartOf<Carry<T>>>, Constant> rest{all.part(cut, all.count - cut)};
};

template <class T, class Work>
HWY_INLINE auto with_bands(Steps<T> steps, Work work) {
  return steps.constant ? work(Bands<T, true>{steps}) : work(Bands<T, false>{steps});
}

template <class T>
PerStretch<StretchSummary<T>> summarise_block(Steps<T> steps) {
  PerStretch<StretchSummary<T>> summaries;
  with_bands(steps, [&](const auto& bands) HWY_ATTR {
    summarise(bands.wide, summaries.data());
    summarise(bands.rest, summaries.data() + bands.lanes);
    for (std::size_t lane = 0; lane < bands.lanes; ++lane)
      summaries[lane].length = bands.wide.length;
    summaries[bands.lanes].length = bands.rest.length;
  });
  return summaries;
}

template <class T>
bool guess_ends(Steps<T> steps, PerStretch<Carry<T>>& ends) {
  return with_bands(steps, [&](const auto& bands) HWY_ATTR {
    const auto first = start_of_memory(bands.wide);
    if (!first) return false;
    ends.fill(0);
    run<T>(bands.wide, *first, ends.data(), nullptr);
    ends[bands.lanes] = ends[bands.lanes - 1];
    run<T>(bands.rest, 0, &ends[bands.lanes], nullptr);
    return true;
  });
}

template <class T>
PerStretch<Carry<T>> solve(Steps<T> steps, PerStretch<Carry<T>> carries, T* x) {
  with_bands(steps, [&](const auto& bands) HWY_ATTR {
    run(bands.wide, 0, carries.data(), x);
    run(bands.rest, 0, &carries[bands.lanes], x != nullptr ? x + bands.cut : nullptr);
  });
  return carries;
}

template <class T>
constexpr FirstOrderKernels<T> kernels_for{Bands<T, true>::lanes + 1, summarise_block<T>,
                                           guess_ends<T>, solve<T>};

}  // namespace

const FirstOrderTable* table_for_target() {
  static constexpr FirstOrderTable table{kernels_for<float>, kernels_for<double>,
                                         kernels_for<std::complex<float>>,
                                         kernels_for<std::complex<double>>};
  return &table;
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(table_for_target);

const FirstOrderTable& first_order_table() { return *HWY_DYNAMIC_DISPATCH(table_for_target)(); }

}  // namespace xorcube::kernels
#endif
