// Writes a long output past the caches, which spares memory the read of every line it overwrites.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace xorcube::kernels {

inline constexpr std::size_t cache_line = 64;
/// Short, so that the reads for one tile overlap the writes of the last.
inline constexpr std::size_t stream_tile_bytes = 1024;

/// Whether an output is too long to stay in a core's share of the last cache.
constexpr bool worth_streaming(std::size_t bytes) { return bytes >= std::size_t{8} << 20; }

/// Asks for the `bytes` that lie some way past `data`, which need not exist. GCC would drop a call
/// to this, as having no effect, if it were not inlined.
[[gnu::always_inline]] inline void prefetch_ahead(const void* data, std::size_t bytes) {
  const auto ahead = reinterpret_cast<std::uintptr_t>(data) + 2 * stream_tile_bytes;
  for (std::size_t i = 0; i < bytes; i += cache_line) {
    __builtin_prefetch(std::bit_cast<const void*>(ahead + i));
  }
}

/// `to` and `bytes` are multiples of a cache line.
void stream_lines(std::byte* to, const std::byte* from, std::size_t bytes);
/// Orders the streamed lines before later stores.
void finish_streaming();

/// Fills `out` in order, by calls of `produce(offset, count, tile)` that each write `count`
/// elements to `tile`. The tiles do not depend on the address of `out`. `element_size` is a power
/// of two.
template <class Produce>
void stream_tiles(void* out, std::size_t count, std::size_t element_size, Produce produce) {
  // The buffer mirrors whole lines of the output; what is left of a tile's last line moves to the
  // front and goes out with the next. It lies within one page, since a store across two is very
  // slow.
  alignas(2 * stream_tile_bytes) std::array<std::byte, stream_tile_bytes + cache_line> buffer;
  const std::size_t skew = reinterpret_cast<std::uintptr_t>(out) % cache_line;
  const std::size_t tile_length = stream_tile_bytes / element_size;
  auto* next = static_cast<std::byte*>(out);
  std::size_t unwritten = skew;  // the first byte of the buffer that is still to go out
  std::size_t offset = 0;
  for (; offset + tile_length <= count; offset += tile_length) {
    produce(offset, tile_length, buffer.data() + skew);
    if (offset == 0) {
      std::memcpy(next, buffer.data() + skew, stream_tile_bytes - skew);
    } else {
      stream_lines(next, buffer.data(), stream_tile_bytes);
    }
    next += stream_tile_bytes - unwritten;
    unwritten = 0;
    std::memcpy(buffer.data(), buffer.data() + stream_tile_bytes, cache_line);
  }
  produce(offset, count - offset, buffer.data() + skew);
  std::memcpy(next, buffer.data() + unwritten, skew - unwritten + (count - offset) * element_size);
  finish_streaming();
}

}  // namespace xorcube::kernels
