// Writes a long output past the caches, which spares memory the read of every line it overwrites.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <xorcube/direction.hpp>

namespace xorcube::kernels {

inline constexpr std::size_t cache_line = 64;
/// Short, so that the reads for one tile overlap the writes of the last.
inline constexpr std::size_t stream_tile_bytes = 1024;

/// Whether an output is too long to stay in a core's share of the last cache.
constexpr bool worth_streaming(std::size_t bytes) { return bytes >= std::size_t{8} << 20; }

/// Asks for the `bytes` that lie some way on from `data`, which need not exist. GCC would drop a
/// call to this, as having no effect, if it were not inlined.
[[gnu::always_inline]] inline void prefetch_ahead(const void* data, std::size_t bytes,
                                                  Direction direction = Direction::forward) {
  constexpr std::size_t distance = 2 * stream_tile_bytes;
  const auto first = reinterpret_cast<std::uintptr_t>(data);
  for (std::size_t i = 0; i < bytes; i += cache_line) {
    __builtin_prefetch(std::bit_cast<const void*>(
        direction == Direction::forward ? first + distance + i : first + bytes - distance - i));
  }
}

/// `to` and `bytes` are multiples of a cache line.
void stream_lines(std::byte* to, const std::byte* from, std::size_t bytes);
/// Orders the streamed lines before later stores.
void finish_streaming();

/// Fills `out` from one end to the other, by calls of `produce(offset, count, tile)` that each
/// write `count` elements to `tile`. The tiles do not depend on the address of `out`.
/// `element_size` is a power of two.
template <class Produce>
void stream_tiles(void* out, std::size_t count, std::size_t element_size, Produce produce,
                  Direction direction = Direction::forward) {
  // The buffer mirrors whole lines of the output. The line that a tile shares with the next moves
  // to the other end and goes out with that one. It lies within one page, since a store across two
  // is very slow.
  alignas(2 * stream_tile_bytes) std::array<std::byte, stream_tile_bytes + cache_line> buffer;
  const bool forward = direction == Direction::forward;
  const std::size_t skew = reinterpret_cast<std::uintptr_t>(out) % cache_line;
  const std::size_t first_whole = forward ? 0 : cache_line;
  const std::size_t shared = forward ? stream_tile_bytes : 0;
  const std::size_t tile_length = stream_tile_bytes / element_size;
  const std::size_t tiles = count / tile_length;
  std::byte* const tile = buffer.data() + skew;
  const auto place = [&](std::size_t index) {
    return static_cast<std::byte*>(out) + index * stream_tile_bytes;
  };
  const auto write_rest = [&] {
    produce(tiles * tile_length, count % tile_length, tile);
    std::memcpy(place(tiles), tile, count % tile_length * element_size);
  };

  if (!forward) write_rest();
  for (std::size_t done = 0; done < tiles; ++done) {
    const std::size_t index = forward ? done : tiles - 1 - done;
    produce(index * tile_length, tile_length, tile);
    if (done == 0 || done + 1 == tiles) std::memcpy(place(index), tile, stream_tile_bytes);
    if (done > 0) {
      stream_lines(place(index) - skew + first_whole, &buffer[first_whole], stream_tile_bytes);
    }
    std::memcpy(&buffer[stream_tile_bytes - shared], &buffer[shared], cache_line);
  }
  if (forward) write_rest();
  finish_streaming();
}

}  // namespace xorcube::kernels
