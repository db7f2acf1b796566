#include "kernels/strided_copy.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

#include "kernels/copy.hpp"

namespace xorcube::kernels {
namespace {

/// A piece of Width to 2·Width bytes is two moves that may overlap, which takes no call.
template <std::size_t Width>
void copy_short(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::memcpy(to, from, Width);
  if (bytes != Width) std::memcpy(to + bytes - Width, from + bytes - Width, Width);
}

/// A piece some way past piece `i`, which need not exist. Processors follow no stride across pages.
const void* ahead(const std::byte* first, std::ptrdiff_t i, std::ptrdiff_t stride) {
  return std::bit_cast<const void*>(reinterpret_cast<std::uintptr_t>(first) + (i + 16) * stride);
}

template <auto Copy>
void copy_each(std::byte* to, std::ptrdiff_t to_stride, const std::byte* from,
               std::ptrdiff_t from_stride, std::size_t bytes, std::size_t times) {
  for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(times); ++i) {
    __builtin_prefetch(ahead(to, i, to_stride), 1);
    __builtin_prefetch(ahead(from, i, from_stride));
    Copy(to + i * to_stride, from + i * from_stride, bytes);
  }
}

}  // namespace

void copy_strided(std::byte* to, std::ptrdiff_t to_stride, const std::byte* from,
                  std::ptrdiff_t from_stride, std::size_t bytes, std::size_t times) {
  const auto loop = bytes > 64    ? copy_each<copy>
                    : bytes >= 32 ? copy_each<copy_short<32>>
                    : bytes >= 16 ? copy_each<copy_short<16>>
                    : bytes >= 8  ? copy_each<copy_short<8>>
                    : bytes >= 4  ? copy_each<copy_short<4>>
                    : bytes >= 2  ? copy_each<copy_short<2>>
                                  : copy_each<copy_short<1>>;
  if (bytes != 0) loop(to, to_stride, from, from_stride, bytes, times);
}

}  // namespace xorcube::kernels
