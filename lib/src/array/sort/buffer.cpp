#include "array/sort/buffer.hpp"

#include <sys/mman.h>

#include <new>

namespace xorcube::sorting {
namespace {

constexpr std::size_t small_page = 4096;
constexpr std::size_t huge_page = 2 << 20;

}  // namespace

Buffer::Buffer(std::size_t bytes, std::size_t alignment) {
  if (bytes < 2 * huge_page || alignment > small_page) {
    memory_ = {static_cast<std::byte*>(::operator new(bytes, std::align_val_t{alignment})),
               Release{0, alignment}};
    return;
  }
  // A mapping of its own, because advice would stay on the program's heap.
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc{};
#ifdef MADV_HUGEPAGE
  madvise(pages, bytes, MADV_HUGEPAGE);
#endif
  memory_ = {static_cast<std::byte*>(pages), Release{bytes, alignment}};
}

void Buffer::Release::operator()(std::byte* memory) const {
  if (mapped_bytes == 0) {
    ::operator delete(memory, std::align_val_t{alignment});
  } else {
    munmap(memory, mapped_bytes);
  }
}

}  // namespace xorcube::sorting
