// Ghost cells for stencil codes.
#pragma once

#include <cassert>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <xorcube/mesh.hpp>

namespace xorcube {

struct Recipe;

enum class Stencil : std::uint8_t {
  star,  ///< reads only along the axes: four neighbours in two dimensions
  box,   ///< reads diagonally too: eight
};

/// The shape of this rank's block of an array that is cut along the axes of a mesh, with a halo of
/// other ranks' cells round it. The caller keeps the padded block, in row-major order. One Halo
/// serves any number of arrays of that shape, of any element type, and keeps its cube alive.
class XORCUBE_API Halo {
 public:
  /// Collective. `extents` are of this rank's block without its halo. They may be uneven or zero,
  /// and less than the width, but ranks that share a coordinate must share that axis's extent.
  /// Otherwise, or if they differ in the other arguments, all ranks throw.
  Halo(Mesh& mesh, const std::vector<std::size_t>& extents, std::size_t width = 1,
       Stencil stencil = Stencil::box);
  /// With a width for each axis.
  Halo(Mesh& mesh, const std::vector<std::size_t>& extents, const std::vector<std::size_t>& widths,
       Stencil stencil = Stencil::box);

  /// The number of elements in the padded block.
  std::size_t size() const { return size_; }
  std::ptrdiff_t extent(int axis) const { return along(axis).extent; }
  /// The index in the whole array of this block's cell 0.
  std::ptrdiff_t start(int axis) const { return along(axis).start; }
  std::ptrdiff_t stride(int axis) const { return along(axis).stride; }

  /// Where a cell lies in the padded block. There is an index for each axis, from −width to
  /// extent + width − 1, so that the block's own cells start at 0.
  template <std::integral... Index>
  std::size_t index(Index... indices) const {
    assert(sizeof...(Index) == axes_.size());
    std::ptrdiff_t at = origin_;
    std::size_t axis = 0;
    // The last stride is spelt out, so that a loop along a row can become vector code.
    ((at += static_cast<std::ptrdiff_t>(indices) *
            (axis + 1 == sizeof...(Index) ? 1 : axes_[axis].stride),
      ++axis),
     ...);
    return static_cast<std::size_t>(at);
  }

  /// Fills the halo of a padded block with the cells that it stands for. Those beyond the end of an
  /// axis that is not periodic are untouched, and so are a star's corners. Collective.
  template <Output Data>
  void exchange(Data&& data) {
    run(detail::describe(detail::Operation::exchange, data, data, {}));
  }

  /// The same without blocking. Until it has finished, the block's own cells may only be read, and
  /// its halo not even that.
  template <Output Data>
    requires Borrowed<Data>
  Request iexchange(Data&& data) {
    return issue(detail::describe(detail::Operation::exchange, data, data, {}));
  }

 private:
  struct Axis {
    std::ptrdiff_t extent = 0;
    std::ptrdiff_t start = 0;
    std::ptrdiff_t stride = 0;
  };

  const Axis& along(int axis) const {
    if (static_cast<std::size_t>(axis) >= axes_.size()) refuse_axis(axis);
    return axes_[axis];
  }
  [[noreturn]] void refuse_axis(int axis) const;

  void run(const detail::Call& call);
  Request issue(const detail::Call& call);

  std::vector<Axis> axes_;
  std::ptrdiff_t origin_ = 0;
  std::size_t size_ = 1;
  std::shared_ptr<Engine> engine_;
  std::shared_ptr<const Recipe> recipe_;
};

}  // namespace xorcube
