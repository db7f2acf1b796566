// A slice of a strided array falls into a few boxes. Each is halved until a part lies close enough
// together in the file for one read, and that part's elements are then put in their places.
#include "gather.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <span>
#include <vector>

namespace xorcube::io {
namespace {

constexpr std::size_t window_bytes = std::size_t{1} << 20;
/// Reading a gap of up to this many bytes costs less than another call.
constexpr std::uint64_t widest_gap = std::uint64_t{16} << 10;
/// A run in the file lands in as many cache lines, which the next run should still find cached.
constexpr std::uint64_t longest_run = std::uint64_t{1} << 13;

struct Axis {
  std::uint64_t extent;
  std::uint64_t file_stride;
  std::uint64_t out_stride;
};

using Axes = std::span<const Axis>;

template <std::size_t Size>
void place(Axes axes, const std::byte* in, std::byte* out) {
  const auto [extent, in_stride, out_stride] = axes.front();
  for (std::uint64_t i = 0; i < extent; ++i, in += in_stride, out += out_stride) {
    if (axes.size() == 1) {
      std::memcpy(out, in, Size);
    } else {
      place<Size>(axes.subspan(1), in, out);
    }
  }
}

class Gatherer {
 public:
  Gatherer(const File& file, Type type) : file_{file}, type_{type}, window_(window_bytes) {}

  /// The axes are in row-major order.
  void read_slice(Axes axes, Slice slice, std::uint64_t offset, std::byte* out) {
    const std::uint64_t row_length = axes.front().out_stride / size_of(type_);
    while (slice.count > 0) {
      const std::uint64_t row_offset = offset + slice.first / row_length * axes.front().file_stride;
      const std::uint64_t within_row = slice.first % row_length;
      std::size_t count = 0;
      if (within_row == 0 && slice.count >= row_length) {
        std::vector<Axis> box{axes.begin(), axes.end()};
        box.front().extent = slice.count / row_length;
        count = box.front().extent * row_length;
        std::ranges::sort(box, std::greater{}, &Axis::file_stride);
        read_box(box, row_offset, out);
      } else {
        count = std::min(slice.count, row_length - within_row);
        read_slice(axes.subspan(1), {within_row, count}, row_offset, out);
      }
      slice = {slice.first + count, slice.count - count};
      out += count * size_of(type_);
    }
  }

 private:
  /// The axes are in the file's order, slowest first.
  void read_box(std::span<Axis> box, std::uint64_t offset, std::byte* out) {
    std::uint64_t span = size_of(type_);
    bool sparse = false;
    for (const Axis& axis : box | std::views::reverse) {
      sparse = sparse || (axis.extent > 1 && axis.file_stride > span + widest_gap);
      span += (axis.extent - 1) * axis.file_stride;
    }
    if (!sparse && span <= window_.size()) {
      file_.read(offset, std::span{window_}.first(span));
      return visit(type_, [&](auto element) { place<sizeof element>(box, window_.data(), out); });
    }

    Axis& axis = box.back().extent > longest_run
                     ? box.back()
                     : *std::ranges::find_if(box, [](const Axis& each) { return each.extent > 1; });
    const std::uint64_t whole = axis.extent;
    const std::uint64_t half = whole / 2;
    axis.extent = half;
    read_box(box, offset, out);
    axis.extent = whole - half;
    read_box(box, offset + half * axis.file_stride, out + half * axis.out_stride);
    axis.extent = whole;
  }

  const File& file_;
  Type type_;
  std::vector<std::byte> window_;
};

}  // namespace

void gather(const File& file, const Layout& layout, Slice slice, std::byte* out) {
  if (slice.count == 0) return;
  const std::size_t size = size_of(layout.type);
  if (layout.contiguous()) {
    return file.read(layout.offset + slice.first * size, {out, slice.count * size});
  }
  const std::vector<std::uint64_t> out_strides = packed_strides(layout.shape, size, false);
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < layout.shape.size(); ++i) {
    if (layout.shape[i] > 1) axes.push_back({layout.shape[i], layout.strides[i], out_strides[i]});
  }
  Gatherer{file, layout.type}.read_slice(axes, slice, layout.offset, out);
}

}  // namespace xorcube::io
