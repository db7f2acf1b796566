#include "kernels/pass_through.hpp"

#include <array>
#include <cstring>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pass_through.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Returns how many bytes it has done.
std::size_t pass_vectors(std::byte* to, std::byte* middle, const std::byte* from,
                         std::size_t bytes) {
  constexpr std::size_t vectors = 8;
  const hn::CappedTag<std::uint8_t, 32> d;
  const std::size_t n = hn::Lanes(d);
  if (n == 1) return 0;
  auto* out = reinterpret_cast<std::uint8_t*>(to);
  auto* through = reinterpret_cast<std::uint8_t*>(middle);
  const auto* in = reinterpret_cast<const std::uint8_t*>(from);
  std::size_t i = 0;
  // Whole lines at a time: ranges that lie a power of two apart evict each other's.
  for (; i + vectors * n <= bytes; i += vectors * n) {
    std::array<hn::Vec<decltype(d)>, vectors> arrived;
    std::array<hn::Vec<decltype(d)>, vectors> leaving;
    HWY_UNROLL(8)
    for (std::size_t k = 0; k < vectors; ++k) arrived[k] = hn::Load(d, through + i + k * n);
    HWY_UNROLL(8)
    for (std::size_t k = 0; k < vectors; ++k) leaving[k] = hn::LoadU(d, in + i + k * n);
    HWY_UNROLL(8)
    for (std::size_t k = 0; k < vectors; ++k) hn::Store(leaving[k], d, through + i + k * n);
    HWY_UNROLL(8)
    for (std::size_t k = 0; k < vectors; ++k) hn::StoreU(arrived[k], d, out + i + k * n);
  }
  return i;
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(pass_vectors);

void pass_through(std::byte* to, std::byte* middle, const std::byte* from, std::size_t bytes) {
  const std::size_t done = HWY_DYNAMIC_DISPATCH(pass_vectors)(to, middle, from, bytes);
  std::memcpy(to + done, middle + done, bytes - done);
  std::memcpy(middle + done, from + done, bytes - done);
}

}  // namespace xorcube::kernels
#endif
