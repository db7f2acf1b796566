#pragma once

#include <cstddef>
#include <memory>

namespace xorcube::sorting {

/// Uninitialised memory. A large buffer asks for huge pages, since faulting in small ones costs
/// more than merging the keys on them.
class Buffer {
 public:
  Buffer() = default;
  Buffer(std::size_t bytes, std::size_t alignment);

  std::byte* data() const { return memory_.get(); }

 private:
  struct Release {
    std::size_t mapped_bytes;  // 0 for memory from the heap
    std::size_t alignment;
    void operator()(std::byte* memory) const;
  };

  std::unique_ptr<std::byte, Release> memory_;
};

}  // namespace xorcube::sorting
