#include "runtime/scratch.hpp"

#include <fmt/format.h>

#include <xorcube/error.hpp>

namespace xorcube {

void Scratch::grow(std::size_t bytes) {
  release();
  memory_ = detail::allocate(bytes);
  if (!memory_) throw Error{fmt::format("out of memory for {} bytes of scratch", bytes)};
  capacity_ = bytes;
}

}  // namespace xorcube
