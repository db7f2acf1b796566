#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace xorcube {

/// Uninitialised memory, aligned to a cache line, that is kept from one use to the next.
class Scratch {
 public:
  /// At least `bytes`; what was there before may be lost. Throws an Error if memory runs out.
  std::byte* reserve(std::size_t bytes) {
    if (bytes > capacity_) grow(bytes);
    return memory_.get();
  }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  void grow(std::size_t bytes);

  std::unique_ptr<std::byte, Free> memory_;
  std::size_t capacity_ = 0;
};

}  // namespace xorcube
