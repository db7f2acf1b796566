#pragma once

#include <cstddef>

namespace xorcube::kernels {

/// Copies `middle` to `to` and `from` to `middle`, in one pass. `middle` starts a cache line.
void pass_through(std::byte* to, std::byte* middle, const std::byte* from, std::size_t bytes);

}  // namespace xorcube::kernels
