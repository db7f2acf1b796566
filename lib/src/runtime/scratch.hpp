#pragma once

#include <cstddef>

#include <xorcube/detail/memory.hpp>

namespace xorcube {

/// Uninitialised memory, aligned to a cache line, that is kept from one use to the next.
class Scratch {
 public:
  /// At least `bytes`; what was there before may be lost. Throws an Error if memory runs out.
  std::byte* reserve(std::size_t bytes) {
    if (bytes > capacity_) grow(bytes);
    return memory_.get();
  }

  void release() {
    memory_.reset();
    capacity_ = 0;
  }

 private:
  void grow(std::size_t bytes);

  detail::Allocation<std::byte> memory_;
  std::size_t capacity_ = 0;
};

}  // namespace xorcube
