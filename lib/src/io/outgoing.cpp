#include "outgoing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include <xorcube/together.hpp>

#include "convert.hpp"
#include "layout.hpp"

namespace xorcube::io {

Outgoing::Outgoing(Cube& cube, Elements own_block, const WriteOptions& options)
    : block{own_block},
      type{options.type.value_or(block.type)},
      size{cube.allreduce(block.count, std::plus{})},
      shape{options.shape.value_or(Shape{size})} {
  fail_together(cube, [&] {
    if (element_count(shape) != size) {
      throw Error{
          fmt::format("{} elements cannot have the shape ({})", size, fmt::join(shape, ", "))};
    }
    if (!converts(block.type, type)) {
      throw Error{fmt::format("{} cannot be stored as {}", name_of(block.type), name_of(type))};
    }
  });
}

void Outgoing::for_each_piece(const std::function<void(std::span<const std::byte>)>& take) const {
  if (type == block.type) return take({block.data, block.count * size_of(type)});

  std::vector<std::byte> piece;
  for (std::size_t done = 0; done < block.count; done += piece_elements) {
    const std::size_t count = std::min(piece_elements, block.count - done);
    piece.resize(count * size_of(type));
    convert(block.type, block.data + done * size_of(block.type), type, piece.data(), count);
    take(piece);
  }
}

}  // namespace xorcube::io
