#include <xorcube/detail/memory.hpp>

#include <sys/mman.h>

namespace xorcube::detail {

Allocation<std::byte> allocate(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool huge = bytes >= huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? huge_page : cache_line, bytes) != 0) return nullptr;
  // Faulting in small pages can take longer than the call that uses them.
  if (huge) madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return Allocation<std::byte>{static_cast<std::byte*>(memory)};
}

}  // namespace xorcube::detail
