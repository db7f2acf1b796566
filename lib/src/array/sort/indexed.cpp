#include "array/sort/indexed.hpp"

#include <cstring>

namespace xorcube::sorting {

void attach_indices(KeySpan plain, std::uint64_t first, KeySpan indexed) {
  with_width(plain.width, [=](auto width) {
    for (std::size_t i = plain.count; i-- > 0;) {
      const std::uint64_t index = first + i;
      std::memmove(indexed.at(i), plain.at(i), width);
      std::memcpy(indexed.at(i) + index_offset(width), &index, sizeof index);
    }
  });
}

void detach_indices(KeySpan indexed, KeySpan plain, std::uint64_t* indices) {
  with_width(plain.width, [=](auto width) {
    for (std::size_t i = 0; i < plain.count; ++i) {
      const auto index = detail::load<std::uint64_t>(indexed.at(i) + index_offset(width));
      if (indices != nullptr) indices[i] = index;
      std::memmove(plain.at(i), indexed.at(i), width);
    }
  });
}

}  // namespace xorcube::sorting
