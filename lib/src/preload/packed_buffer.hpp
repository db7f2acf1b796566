#pragma once

#include <cstddef>
#include <cstdint>

#include "preload/datatypes.hpp"
#include "runtime/scratch.hpp"

namespace xorcube::preload {

/// A buffer argument: `blocks` times `count` elements.
struct Elements {
  std::size_t block_bytes() const { return count * type.size; }
  std::size_t bytes() const { return blocks * block_bytes(); }
  bool is_packed() const {
    return type.is_packed &&
           (type.extent == static_cast<MPI_Aint>(type.size) || blocks * count == 1);
  }
  /// The address may be MPI_BOTTOM, on which C++ allows no arithmetic.
  Elements block(std::size_t index) const {
    const std::uintptr_t start =
        reinterpret_cast<std::uintptr_t>(address) + index * count * type.extent;
    return {reinterpret_cast<void*>(start), count, type};  // NOLINT(performance-no-int-to-ptr)
  }

  void* address;
  std::size_t count;
  const Datatype& type;
  std::size_t blocks = 1;
};

/// A block may have at most INT_MAX bytes, here and in `unpack`.
void pack(const Elements& from, std::byte* to);
void unpack(const std::byte* from, const Elements& to);

/// A buffer's data as plain bytes: the program's own memory if it lies that way, or else a copy.
class PackedBuffer {
 public:
  PackedBuffer(const Elements& elements, Scratch& room)
      : elements_{elements},
        bytes_{elements.is_packed() ? static_cast<std::byte*>(elements.address)
                                    : room.reserve(elements.bytes())} {}

  std::byte* data() const { return bytes_; }

  /// Returns `data()`, now holding the program's data.
  std::byte* load() const {
    if (bytes_ != elements_.address) pack(elements_, bytes_);
    return bytes_;
  }

  void store() const {
    if (bytes_ != elements_.address) unpack(bytes_, elements_);
  }

 private:
  Elements elements_;
  std::byte* bytes_;
};

}  // namespace xorcube::preload
