// Flags of one byte each as the mask of a vector.
// Highway includes this once per target, hence the toggled guard.
#if defined(XORCUBE_KERNELS_FLAGS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef XORCUBE_KERNELS_FLAGS_INL
#undef XORCUBE_KERNELS_FLAGS_INL
#else
#define XORCUBE_KERNELS_FLAGS_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The lanes whose flag is not set.
template <class D>
HWY_INLINE hn::Mask<D> unflagged_lanes(D d, const std::uint8_t* flags) {
  const hn::RebindToUnsigned<D> du;
  const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, D>{}, flags);
  const auto is_zero = [&](auto lanes)
                           HWY_ATTR { return hn::RebindMask(d, hn::Eq(lanes, hn::Zero(du))); };
  if constexpr (sizeof(hn::TFromD<D>) == 1) {
    return is_zero(bytes);
  } else if constexpr (sizeof(hn::TFromD<D>) == 8) {
    return is_zero(hn::PromoteTo(du, hn::PromoteTo(hn::Rebind<std::uint32_t, D>{}, bytes)));
  } else {
    return is_zero(hn::PromoteTo(du, bytes));
  }
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
