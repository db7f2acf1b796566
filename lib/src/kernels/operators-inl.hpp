// The built-in operators on vectors, with the same meaning on every instruction set.
// Highway includes this once per target, hence the toggled guard.
#if defined(XORCUBE_KERNELS_OPERATORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef XORCUBE_KERNELS_OPERATORS_INL
#undef XORCUBE_KERNELS_OPERATORS_INL
#else
#define XORCUBE_KERNELS_OPERATORS_INL
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <limits>
#include <type_traits>

#include <xorcube/detail/operator_traits.hpp>

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using detail::Builtin;

/// Wrapping integer product. Highway 1.0.3 multiplies neither bytes nor, on every target, 64-bit
/// lanes, so those go through memory and are left to the compiler.
template <class D>
HWY_INLINE hn::Vec<D> multiply(D d, hn::Vec<D> a, hn::Vec<D> b) {
  using T = hn::TFromD<D>;
  if constexpr (std::is_floating_point_v<T> || sizeof(T) == 4) {
    return hn::Mul(a, b);
  } else {
    HWY_ALIGN T left[hn::MaxLanes(D{})];
    HWY_ALIGN T right[hn::MaxLanes(D{})];
    hn::Store(a, d, left);
    hn::Store(b, d, right);
    for (std::size_t i = 0; i < hn::Lanes(d); ++i) {
      left[i] = static_cast<T>(static_cast<std::uint64_t>(left[i]) *
                               static_cast<std::uint64_t>(right[i]));
    }
    return hn::Load(d, left);
  }
}

/// As xorcube::min and xorcube::max. Highway's own treat NaN and zeros differently on each target.
template <bool Largest, class D>
HWY_INLINE hn::Vec<D> extremum(D d, hn::Vec<D> a, hn::Vec<D> b) {
  using T = hn::TFromD<D>;
  const auto plain = Largest ? hn::Max(a, b) : hn::Min(a, b);
  if constexpr (std::is_floating_point_v<T>) {
    // Equal operands differ at most in the sign of a zero.
    const auto tie = Largest ? hn::And(a, b) : hn::Or(a, b);
    const auto ordered = hn::And(hn::Eq(a, a), hn::Eq(b, b));
    return hn::IfThenElse(ordered, hn::IfThenElse(hn::Eq(a, b), tie, plain),
                          hn::Set(d, std::numeric_limits<T>::quiet_NaN()));
  } else {
    return plain;
  }
}

template <Builtin Op, class D>
HWY_INLINE hn::Vec<D> apply(D d, hn::Vec<D> a, hn::Vec<D> b) {
  if constexpr (Op == Builtin::sum) {
    return hn::Add(a, b);
  } else if constexpr (Op == Builtin::product) {
    return multiply(d, a, b);
  } else if constexpr (Op == Builtin::min || Op == Builtin::max) {
    return extremum<Op == Builtin::max>(d, a, b);
  } else if constexpr (Op == Builtin::bit_and) {
    return hn::And(a, b);
  } else if constexpr (Op == Builtin::bit_or) {
    return hn::Or(a, b);
  } else {
    return hn::Xor(a, b);
  }
}

/// The lane type that computes Op on T. Signed integers share the unsigned kernels wherever the
/// bits come out the same, which also makes them wrap.
template <Builtin Op, class T>
using LaneFor =
    std::conditional_t<std::is_integral_v<T> && Op != Builtin::min && Op != Builtin::max,
                       hwy::MakeUnsigned<T>, T>;

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
