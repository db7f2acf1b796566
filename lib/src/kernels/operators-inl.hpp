// The built-in operators on vectors, with the same meaning on every instruction set.
// Highway includes this once per target, hence the toggled guard.
#if defined(XORCUBE_KERNELS_OPERATORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef XORCUBE_KERNELS_OPERATORS_INL
#undef XORCUBE_KERNELS_OPERATORS_INL
#else
#define XORCUBE_KERNELS_OPERATORS_INL
#endif

#include <hwy/highway.h>

#include <array>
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

/// The value that leaves the bits of the other operand as they are.
template <Builtin Op, class T>
constexpr T identity() {
  using Limits = std::numeric_limits<T>;
  if constexpr (Op == Builtin::product) {
    return 1;
  } else if constexpr (Op == Builtin::min) {
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  } else if constexpr (Op == Builtin::max) {
    return Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
  } else if constexpr (Op == Builtin::bit_and) {
    return static_cast<T>(-1);
  } else {
    return static_cast<T>(-0.0);
  }
}

/// The lane type that computes Op on T. Signed integers share the unsigned kernels wherever the
/// bits come out the same, which also makes them wrap.
template <Builtin Op, class T>
using LaneFor =
    std::conditional_t<std::is_integral_v<T> && Op != Builtin::min && Op != Builtin::max,
                       hwy::MakeUnsigned<T>, T>;

template <class Entry, class Kernels, Builtin Op, class T>
constexpr Entry kernel_entry() {
  if constexpr (std::is_floating_point_v<T> && Op >= Builtin::bit_and) {
    return {};
  } else {
    return Kernels::template of<Op, LaneFor<Op, T>>;
  }
}

template <class Entry, class Kernels, Builtin Op>
constexpr auto kernel_row() {
  return []<class... T>(T...) {
    return std::array{kernel_entry<Entry, Kernels, Op, T>()...};
  }(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{}, std::uint16_t{},
         std::uint32_t{}, std::uint64_t{}, float{}, double{});
}

/// `Kernels::of<Op, Lane>` for every operator and type, indexed by Builtin and then Number.
template <class Entry, class Kernels>
constexpr auto kernel_table() {
  return std::array{kernel_row<Entry, Kernels, Builtin::sum>(),
                    kernel_row<Entry, Kernels, Builtin::product>(),
                    kernel_row<Entry, Kernels, Builtin::min>(),
                    kernel_row<Entry, Kernels, Builtin::max>(),
                    kernel_row<Entry, Kernels, Builtin::bit_and>(),
                    kernel_row<Entry, Kernels, Builtin::bit_or>(),
                    kernel_row<Entry, Kernels, Builtin::bit_xor>()};
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
