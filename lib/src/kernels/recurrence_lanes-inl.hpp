// Moves steps between memory, where each stretch lies in one piece, and vectors, where each lane
// holds one stretch. Highway includes this once per target, hence the toggled guard.
#if defined(XORCUBE_KERNELS_RECURRENCE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef XORCUBE_KERNELS_RECURRENCE_LANES_INL
#undef XORCUBE_KERNELS_RECURRENCE_LANES_INL
#else
#define XORCUBE_KERNELS_RECURRENCE_LANES_INL
#endif

#include <array>
#include <cstddef>
#include <type_traits>

#include "kernels/lane_cube-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {

template <class T>
using OneLane = hn::CappedTag<T, 1>;

/// A stretch moves 16 bytes at a time, so that no shuffle crosses the halves of a vector.
template <class D>
inline constexpr std::size_t batch_length = lanes_of<D> == 1 ? 1 : 16 / sizeof(hn::TFromD<D>);

/// Element k holds step k of every stretch.
template <class D>
using Batch = std::array<hn::Vec<D>, batch_length<D>>;

/// a·x + b, for real numbers of one part or complex ones of two.
template <class V, std::size_t Parts>
HWY_INLINE std::array<V, Parts> multiply_add(const std::array<V, Parts>& a,
                                             const std::array<V, Parts>& x,
                                             const std::array<V, Parts>& b) {
  if constexpr (Parts == 1) {
    return {hn::MulAdd(a[0], x[0], b[0])};
  } else {
    return {hn::NegMulAdd(a[1], x[1], hn::MulAdd(a[0], x[0], b[0])),
            hn::MulAdd(a[1], x[0], hn::MulAdd(a[0], x[1], b[1]))};
  }
}

template <class V, std::size_t Parts>
HWY_INLINE std::array<V, Parts> multiply(const std::array<V, Parts>& a,
                                         const std::array<V, Parts>& x) {
  if constexpr (Parts == 1) {
    return {hn::Mul(a[0], x[0])};
  } else {
    return {hn::NegMulAdd(a[1], x[1], hn::Mul(a[0], x[0])),
            hn::MulAdd(a[1], x[0], hn::Mul(a[0], x[1]))};
  }
}

#if HWY_TARGET != HWY_SCALAR

/// Transposes the square that the vectors form in each 16 bytes.
template <class D>
HWY_INLINE Batch<D> transposed(D d, const Batch<D>& v) {
  if constexpr (batch_length<D> == 2) {
    return {hn::InterleaveLower(d, v[0], v[1]), hn::InterleaveUpper(d, v[0], v[1])};
  } else {
    const Batch<D> w{hn::InterleaveLower(d, v[0], v[2]), hn::InterleaveUpper(d, v[0], v[2]),
                     hn::InterleaveLower(d, v[1], v[3]), hn::InterleaveUpper(d, v[1], v[3])};
    return {hn::InterleaveLower(d, w[0], w[2]), hn::InterleaveUpper(d, w[0], w[2]),
            hn::InterleaveLower(d, w[1], w[3]), hn::InterleaveUpper(d, w[1], w[3])};
  }
}

/// Fills each 16 bytes of a vector from its own address, `apart` elements after the last.
template <class D, class Stored>
HWY_INLINE hn::Vec<D> load_pieces(D d, const Stored* from, std::ptrdiff_t apart) {
  if constexpr (lanes_of<D> > batch_length<D>) {
    const hn::Half<D> half;
    return hn::Combine(d, load_pieces(half, from + apart, 0), load_pieces(half, from, 0));
  } else if constexpr (std::is_same_v<Stored, hn::TFromD<D>>) {
    return hn::LoadU(d, from);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<Stored, D>{}, from));
  }
}

template <class D, class Stored>
HWY_INLINE void store_pieces(hn::Vec<D> v, D d, Stored* to, std::ptrdiff_t apart) {
  if constexpr (lanes_of<D> > batch_length<D>) {
    const hn::Half<D> half;
    store_pieces(hn::LowerHalf(half, v), half, to, 0);
    store_pieces(hn::UpperHalf(half, v), half, to + apart, 0);
  } else if constexpr (std::is_same_v<Stored, hn::TFromD<D>>) {
    hn::StoreU(v, d, to);
  } else {
    const hn::Rebind<Stored, D> narrow;
    hn::StoreU(hn::DemoteTo(narrow, v), narrow, to);
  }
}

#endif

/// The stretch of lane l continues at `from + l * spacing`.
template <class D, class Stored>
HWY_INLINE Batch<D> load_batch(D d, const Stored* from, [[maybe_unused]] std::ptrdiff_t spacing) {
  if constexpr (lanes_of<D> == 1) {
    return {hn::Set(d, *from)};
  } else {
    constexpr std::ptrdiff_t length = batch_length<D>;
    Batch<D> pieces;
    for (std::ptrdiff_t k = 0; k < length; ++k) {
      pieces[k] = load_pieces(d, from + k * spacing, length * spacing);
    }
    return transposed(d, pieces);
  }
}

template <class D, class Stored>
HWY_INLINE void store_batch(const Batch<D>& batch, [[maybe_unused]] D d, Stored* to,
                            [[maybe_unused]] std::ptrdiff_t spacing) {
  if constexpr (lanes_of<D> == 1) {
    *to = static_cast<Stored>(hn::GetLane(batch[0]));
  } else {
    constexpr std::ptrdiff_t length = batch_length<D>;
    const Batch<D> pieces = transposed(d, batch);
    for (std::ptrdiff_t k = 0; k < length; ++k) {
      store_pieces(pieces[k], d, to + k * spacing, length * spacing);
    }
  }
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
