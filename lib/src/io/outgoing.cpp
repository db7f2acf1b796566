#include "outgoing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include <xorcube/together.hpp>

#include "convert.hpp"
#include "layout.hpp"

namespace xorcube::io {
namespace {

std::uint64_t scramble(std::uint64_t index) {
  for (int round = 0; round < 2; ++round) index = (index ^ index >> 31) * 0x9e3779b97f4a7c15U;
  return index ^ index >> 31;
}

/// If the slices cover the array once, each starts where another ends, and so any function of their
/// ends sums to the same as that of their starts, but for the array's own end.
void require_cover(Cube& cube, std::span<const Slice> places, std::size_t count,
                   std::uint64_t size) {
  std::uint64_t sum = 0;
  std::uint64_t end = 0;
  bool fits = true;
  for (const Slice place : places) {
    fits = fits && place.first >= end && place.first <= size && place.count <= count;
    end = place.first + place.count;
    count -= place.count;
    sum += scramble(end) - scramble(place.first);
  }
  if (!cube.allreduce(fits && count == 0, std::logical_and{}) ||
      cube.allreduce(sum, std::plus{}) != scramble(size)) {
    throw Error{
        "the slices of a scattered array must ascend, match the blocks, and cover the array once"};
  }
}

}  // namespace

Outgoing::Outgoing(Cube& cube, Elements own_block, const WriteOptions& options)
    : block{own_block},
      type{options.type.value_or(block.type)},
      size{cube.allreduce(block.count, std::plus{})},
      shape{options.shape.value_or(Shape{size})},
      places{{cube.exscan(block.count, std::size_t{0}, std::plus{}), block.count}} {
  if (block.places) places.assign(block.places->begin(), block.places->end());
  require_cover(cube, places, block.count, size);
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

void Outgoing::for_each_piece(const Take& take) const {
  std::vector<std::byte> converted;
  const std::byte* next = block.data;
  for (const Slice place : places) {
    const std::size_t longest = type == block.type ? place.count : piece_elements;
    for (std::size_t done = 0; done < place.count; done += longest) {
      const std::size_t count = std::min(longest, place.count - done);
      std::span piece{next, count * size_of(block.type)};
      next += piece.size();
      if (type != block.type) {
        converted.resize(count * size_of(type));
        convert(block.type, piece.data(), type, converted.data(), count);
        piece = converted;
      }
      take(place.first + done, piece);
    }
  }
}

}  // namespace xorcube::io
