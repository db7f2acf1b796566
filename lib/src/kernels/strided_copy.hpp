#pragma once

#include <cstddef>

namespace xorcube::kernels {

/// Copies `times` pieces of `bytes` each. The strides are in bytes.
void copy_strided(std::byte* to, std::ptrdiff_t to_stride, const std::byte* from,
                  std::ptrdiff_t from_stride, std::size_t bytes, std::size_t times);

}  // namespace xorcube::kernels
