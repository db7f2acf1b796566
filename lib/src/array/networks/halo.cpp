#include <xorcube/halo.hpp>

#include <fmt/format.h>

#include <xorcube/together.hpp>

#include "array/networks/checks.hpp"
#include "collectives/networks/halo.hpp"
#include "runtime/engine.hpp"

namespace xorcube {
namespace {

using Extents = std::vector<std::size_t>;

void check_own_block(const Mesh& mesh, const Extents& extents, const Extents& widths) {
  if (std::ssize(extents) != mesh.axes() || std::ssize(widths) != mesh.axes()) {
    throw Error{fmt::format("halo: there are {} extents and {} widths for a mesh of {} axes",
                            extents.size(), widths.size(), mesh.axes())};
  }
  // More than any memory, and little enough that no index overflows.
  constexpr double most_cells = 0x1p48;
  double cells = 1;
  for (int axis = 0; axis < mesh.axes(); ++axis) {
    cells *=
        std::max(1.0, static_cast<double>(extents[axis]) + 2 * static_cast<double>(widths[axis]));
    if (cells > most_cells) {
      throw Error{
          fmt::format("halo: the block is too large, with an extent of {} and a width of {}",
                      extents[axis], widths[axis])};
    }
  }
}

/// Collective. Throws on all ranks unless their blocks fit together.
HaloShape agree_on_shape(Mesh& mesh, const Extents& extents, const Extents& widths, bool corners) {
  // For each coordinate of each axis, the longest extent there and the complement of the shortest.
  std::vector<std::size_t> bounds;
  for (int axis = 0; axis < mesh.axes(); ++axis) {
    const std::size_t own = bounds.size() + 2 * static_cast<std::size_t>(mesh.coordinate(axis));
    bounds.resize(bounds.size() + 2 * static_cast<std::size_t>(mesh.side(axis)));
    bounds[own] = extents[axis];
    bounds[own + 1] = ~extents[axis];
  }
  mesh.cube().allreduce(bounds, bounds, max);

  HaloShape shape{mesh.embedding(), {}, corners};
  auto next = bounds.begin();
  for (int axis = 0; axis < mesh.axes(); ++axis) {
    std::vector<std::size_t> starts{0};
    for (int coordinate = 0; coordinate < mesh.side(axis); ++coordinate, next += 2) {
      if (next[0] != ~next[1]) {
        throw Error{
            fmt::format("halo: the ranks at coordinate {} of axis {} have extents {} and {}",
                        coordinate, axis, ~next[1], next[0])};
      }
      starts.push_back(starts.back() + next[0]);
    }
    shape.axes.push_back({std::move(starts), widths[axis]});
  }
  return shape;
}

}  // namespace

Halo::Halo(Mesh& mesh, const Extents& extents, std::size_t width, Stencil stencil)
    : Halo{mesh, extents, Extents(mesh.axes(), width), stencil} {}

Halo::Halo(Mesh& mesh, const Extents& extents, const Extents& widths, Stencil stencil)
    : axes_(mesh.axes()), engine_{engine_of(mesh.cube()).shared_from_this()} {
  fail_together(mesh.cube(), [&] { check_own_block(mesh, extents, widths); });
  std::uint64_t fingerprint = static_cast<std::uint64_t>(stencil) + 1;
  for (const std::size_t width : widths) fingerprint = mix(fingerprint, width);
  if (!array::all_agree(mesh.cube(), fingerprint)) {
    throw Error{"halo: the ranks differ in the widths or in the stencil"};
  }
  HaloShape shape = agree_on_shape(mesh, extents, widths, stencil == Stencil::box);

  for (int axis = mesh.axes(); axis-- > 0;) {
    const std::vector<std::size_t>& starts = shape.axes[axis].starts;
    axes_[axis] = {static_cast<std::ptrdiff_t>(extents[axis]),
                   static_cast<std::ptrdiff_t>(starts[mesh.coordinate(axis)]),
                   static_cast<std::ptrdiff_t>(size_)};
    origin_ += static_cast<std::ptrdiff_t>(widths[axis] * size_);
    size_ *= extents[axis] + 2 * widths[axis];
    fingerprint = mix(fingerprint, starts.back());
  }
  recipe_ = std::make_shared<const Recipe>(Recipe{
      .name = "halo exchange",
      .algorithm = shape.corners ? "box" : "star",
      .write =
          [shape = std::move(shape), size = size_](const detail::Call& call, int, Viewpoint view) {
            array::require_length("padded block", call.output_count, size);
            return halo_schedule(shape, call.element_size, std::move(view));
          },
      .fingerprint = fingerprint});
}

void Halo::refuse_axis(int axis) const {
  throw Error{fmt::format("the halo has no axis {}, only 0 to {}", axis, axes_.size() - 1)};
}

void Halo::run(const detail::Call& call) { engine_->run(call, recipe_.get()); }

Request Halo::issue(const detail::Call& call) {
  return {engine_, engine_->start(call, nullptr, recipe_.get())};
}

}  // namespace xorcube
