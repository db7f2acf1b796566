#include "array/sort/key_buffer.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <memory>

#include <xorcube/error.hpp>

#include "kernels/stream.hpp"

namespace xorcube::sorting {

KeySpan KeyBuffer::reserve(std::size_t count) {
  const std::size_t alignment = std::max(shape_.alignment, kernels::cache_line);
  std::size_t bytes = count * shape_.width + alignment;
  if (bytes > capacity_) {
    // glibc does not reuse a freed aligned block for the next one, so each sort would fault in new
    // pages. That is worth it only for huge ones.
    constexpr std::size_t long_enough = 2 << 20;
    memory_.reset();
    memory_ = bytes < long_enough
                  ? detail::Allocation<std::byte>{static_cast<std::byte*>(std::malloc(bytes))}
                  : detail::allocate(bytes);
    capacity_ = memory_ ? bytes : 0;
    if (!memory_) throw Error{fmt::format("out of memory for {} bytes of scratch", bytes)};
  }
  void* start = memory_.get();
  std::align(alignment, count * shape_.width, start, bytes);
  return {static_cast<std::byte*>(start), count, shape_.width};
}

}  // namespace xorcube::sorting
