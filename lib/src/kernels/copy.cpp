#include "kernels/copy.hpp"

#include "kernels/stream.hpp"
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/copy.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void copy_lines(std::byte* to, const std::byte* from, std::size_t bytes) {
#if HWY_TARGET == HWY_SCALAR
  std::memcpy(to, from, bytes);
#else
  const hn::CappedTag<std::uint8_t, cache_line / 2> d;
  const std::size_t n = hn::Lanes(d);
  auto* out = reinterpret_cast<std::uint8_t*>(to);
  const auto* in = reinterpret_cast<const std::uint8_t*>(from);
  for (std::size_t i = 0; i < bytes; i += 2 * n) {
    const auto first = hn::LoadU(d, in + i);
    const auto second = hn::LoadU(d, in + i + n);
    hn::Store(first, d, out + i);
    hn::Store(second, d, out + i + n);
  }
#endif
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(copy_lines);

namespace {

/// Leaves to `lines` the whole cache lines of the destination.
template <class CopyLines>
void copy_around(std::byte* to, const std::byte* from, std::size_t bytes, CopyLines lines) {
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % cache_line);
  const std::size_t body = (bytes - head) / cache_line * cache_line;
  std::memcpy(to, from, head);
  lines(to + head, from + head, body);
  std::memcpy(to + head + body, from + head + body, bytes - head - body);
}

}  // namespace

void copy_vectors(std::byte* to, const std::byte* from, std::size_t bytes) {
  copy_around(to, from, bytes, HWY_DYNAMIC_DISPATCH(copy_lines));
}

void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes) {
  copy_around(to, from, bytes, stream_lines);
  finish_streaming();
}

}  // namespace xorcube::kernels
#endif
