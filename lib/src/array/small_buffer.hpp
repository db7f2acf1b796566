#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace xorcube::array {

/// Room for a few elements of an erased type, on the stack unless they are large.
template <std::size_t InlineBytes>
class SmallBuffer {
 public:
  explicit SmallBuffer(std::size_t bytes) : large_(bytes > InlineBytes ? bytes : 0) {}

  std::byte* data() { return large_.empty() ? small_.data() : large_.data(); }

 private:
  alignas(64) std::array<std::byte, InlineBytes> small_;
  std::vector<std::byte> large_;
};

}  // namespace xorcube::array
