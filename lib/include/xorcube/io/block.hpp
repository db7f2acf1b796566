#pragma once

#include <cstddef>

#include <xorcube/cube.hpp>
#include <xorcube/detail/memory.hpp>

namespace xorcube::detail {

/// Memory for std::free. If any rank cannot have its own, throws on all.
XORCUBE_API void* allocate_together(Cube& cube, std::size_t count, std::size_t element_size);

}  // namespace xorcube::detail

namespace xorcube::io {

/// One rank's part of an array: a contiguous range. Unlike a vector it starts uninitialised and on
/// huge pages, since for a large array zeroing and page faults cost more than reading the file.
template <PlainData T>
class Block {
 public:
  /// Collective, though each rank passes its own size.
  Block(Cube& cube, std::size_t size)
      : data_{static_cast<T*>(detail::allocate_together(cube, size, sizeof(T)))}, size_{size} {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  T* data() { return data_.get(); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  T& operator[](std::size_t index) { return data()[index]; }

  const T* data() const { return data_.get(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  const T& operator[](std::size_t index) const { return data()[index]; }

 private:
  detail::Allocation<T> data_;
  std::size_t size_;
};

}  // namespace xorcube::io
