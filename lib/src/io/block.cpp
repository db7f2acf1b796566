#include <xorcube/io/block.hpp>

#include <fmt/format.h>

#include <xorcube/together.hpp>

namespace xorcube::detail {

void* allocate_together(Cube& cube, std::size_t count, std::size_t element_size) {
  Allocation<std::byte> memory;
  fail_together(cube, [&] {
    std::size_t bytes = 0;
    if (!__builtin_mul_overflow(count, element_size, &bytes)) memory = allocate(bytes);
    if (!memory) {
      throw Error{
          fmt::format("rank {} has no memory for its {} elements of {} bytes; use more nodes",
                      cube.rank(), count, element_size)};
    }
  });
  return memory.release();
}

}  // namespace xorcube::detail
