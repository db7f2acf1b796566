// Copies for data that crosses between processors. memcpy switches to string instructions above a
// few kilobytes, which are slow on lines that another processor holds and on unaligned ranges.
#pragma once

#include <cstddef>
#include <cstring>

namespace xorcube::kernels {

void copy_vectors(std::byte* to, const std::byte* from, std::size_t bytes);

inline void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t longest_for_memcpy = 2048;
  if (bytes == sizeof(double)) {
    std::memcpy(to, from, sizeof(double));  // the commonest message takes no call
  } else if (bytes <= longest_for_memcpy) {
    std::memcpy(to, from, bytes);
  } else {
    copy_vectors(to, from, bytes);
  }
}

/// Writes to memory instead of the caches, and orders that before later stores.
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace xorcube::kernels
