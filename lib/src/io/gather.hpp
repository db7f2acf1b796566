#pragma once

#include <cstddef>

#include "file.hpp"
#include "layout.hpp"

namespace xorcube::io {

/// Copies a slice of the array from the file to `out`, as stored but in row-major order.
void gather(const File& file, const Layout& layout, Slice slice, std::byte* out);

}  // namespace xorcube::io
