// From one element type or byte order to another.
#pragma once

#include <cstddef>

#include <xorcube/io/type.hpp>

namespace xorcube::io {

/// Conversions go piece by piece, through a buffer that stays in the cache.
inline constexpr std::size_t piece_elements = std::size_t{1} << 16;

constexpr bool converts(Type from, Type to) {
  return widens(from, to) || (kind_of(from) == 'f' && kind_of(to) == 'f');
}

/// Requires `converts(from, to)`, and ranges that do not overlap.
void convert(Type from, const std::byte* in, Type to, std::byte* out, std::size_t count);

/// Turns elements as a file holds them into valid values of this machine, in place.
void make_native(Type type, bool swapped, std::byte* data, std::size_t count);

}  // namespace xorcube::io
