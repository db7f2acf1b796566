// The lanes of a vector as a small hypercube: lane l meets l XOR 2^j.
// Highway includes this once per target, hence the toggled guard.
#if defined(XORCUBE_KERNELS_LANE_CUBE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef XORCUBE_KERNELS_LANE_CUBE_INL
#undef XORCUBE_KERNELS_LANE_CUBE_INL
#else
#define XORCUBE_KERNELS_LANE_CUBE_INL
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// At most 32 bytes: up to that width, every dimension is one cheap shuffle.
template <class T>
using LaneCube = hn::CappedTag<T, 32 / sizeof(T)>;

template <class D>
inline constexpr std::size_t lanes_of = hn::MaxLanes(D{});

/// Lane l gets lane l XOR Distance.
template <std::size_t Distance, class D>
HWY_INLINE hn::Vec<D> partner_lanes([[maybe_unused]] D d, hn::Vec<D> v) {
#if HWY_TARGET == HWY_SCALAR
  return v;
#else
  constexpr std::size_t bytes = Distance * sizeof(hn::TFromD<D>);
  if constexpr (bytes == 16) {
    return hn::ConcatLowerUpper(d, v, v);
  } else {
    const hn::Repartition<std::uint8_t, D> d8;
    const auto from = hn::Xor(hn::And(hn::Iota(d8, 0), hn::Set(d8, 15)), hn::Set(d8, bytes));
    return hn::BitCast(d, hn::TableLookupBytes(hn::BitCast(d8, v), from));
  }
#endif
}

/// The lanes that lie above their partner at this distance.
template <std::size_t Distance, class D>
HWY_INLINE hn::Mask<D> upper_lanes(D d) {
  const hn::RebindToUnsigned<D> du;
  return hn::RebindMask(d, hn::TestBit(hn::Iota(du, 0), hn::Set(du, Distance)));
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
