#include "runtime/scratch.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <xorcube/error.hpp>

namespace xorcube {

void Scratch::grow(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool huge = bytes >= 2 * huge_page;
  memory_.reset();
  capacity_ = 0;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? huge_page : cache_line, bytes) != 0) {
    throw Error{fmt::format("out of memory for {} bytes of scratch", bytes)};
  }
  // Faulting in small pages can take longer than the call that uses them.
  if (huge) madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  memory_.reset(static_cast<std::byte*>(memory));
  capacity_ = bytes;
}

}  // namespace xorcube
