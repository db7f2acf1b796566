#include <xorcube/io/block.hpp>

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>

#include <xorcube/together.hpp>

namespace xorcube::detail {

void* allocate_together(Cube& cube, std::size_t count, std::size_t element_size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  constexpr std::size_t cache_line = 64;

  std::unique_ptr<void, decltype(&std::free)> memory{nullptr, &std::free};
  fail_together(cube, [&] {
    std::size_t bytes = 0;
    void* start = nullptr;
    if (__builtin_mul_overflow(count, element_size, &bytes) ||
        posix_memalign(&start, bytes < huge_page ? cache_line : huge_page, bytes) != 0) {
      throw Error{
          fmt::format("rank {} has no memory for its {} elements of {} bytes; use more nodes",
                      cube.rank(), count, element_size)};
    }
    memory.reset(start);
    if (bytes >= huge_page) madvise(start, bytes, MADV_HUGEPAGE);
  });
  return memory.release();
}

}  // namespace xorcube::detail
