// The moves of a plan, worked out once.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <xorcube/cube.hpp>
#include <xorcube/direction.hpp>

#include "array/layout.hpp"
#include "signal/fft/grid.hpp"

namespace xorcube::signal {

/// The ranks that share a transform: those of a cube, or this one alone.
struct Ranks {
  Ranks() = default;
  explicit Ranks(Cube& all) : cube{&all}, me{all.rank()}, size{all.size()} {}

  /// A rank's part where each takes ⌈total / size⌉ until they run out.
  Stretch share(int rank, std::size_t total) const {
    return Stretch{0, total}.part(rank, ceil_div<std::size_t>(total, size));
  }
  /// Where the elements of a matrix lie if its rows are shared out so.
  Layout layout_of(Extents matrix) const;

  Cube* cube = nullptr;
  int me = 0;
  int size = 1;
};

/// Carries parts of one block on each rank into another, or back. The two lie apart.
class Route {
 public:
  Route() = default;
  /// Each element that both layouts hold.
  Route(Ranks ranks, std::size_t element_size, const Layout& from, const Layout& to);
  /// The messages and the lengths of the two blocks count elements.
  Route(Ranks ranks, std::size_t element_size, Routes routes, std::size_t from, std::size_t to);

  void there(const void* from, void* to) const;
  void back(const void* to, void* from) const;

  /// Has the cube plan both ways, which is when it allocates. Collective.
  void rehearse() const;

 private:
  Cube* cube_ = nullptr;
  Routes routes_;
  std::size_t from_bytes_ = 0;
  std::size_t to_bytes_ = 0;
};

/// An all-to-all between two buffers that, among few ranks, leaves this rank's own block alone.
class AllToAll {
 public:
  AllToAll(Ranks ranks, std::size_t block_bytes);

  /// Whether the block of `rank` is copied.
  bool moves(int rank) const { return rank != ranks_.me || ranks_.size > few; }
  void operator()(const void* from, void* to) const;

 private:
  /// Up to here, the copy of the own block matters more than the cube's choice of algorithm.
  static constexpr int few = 4;

  Ranks ranks_;
  std::size_t bytes_;
  std::vector<Message> others_;
};

/// This rank's rows of a matrix that lies in the caller's blocks. Those rows that its own block
/// holds whole are used where they are, and only the rest pass through a buffer.
template <class Element>
class RowView {
 public:
  RowView(Ranks ranks, Extents matrix, const Layout& blocks);

  /// Collects the rows that the block lacks.
  void fetch(const Element* block) const { route_.there(block, outside_.data()); }
  /// Hands those rows to the blocks that they belong in.
  void deliver(Element* block) const { route_.back(outside_.data(), block); }
  void rehearse() const { route_.rehearse(); }

  /// Calls `visit(grid, rows)` for each stretch of rows that lie together, counted from this rank's
  /// first.
  template <class Visited, class Visit>
  void for_each_strip(Visited* block, Visit visit) const {
    const Grid<Visited> outside{outside_.data(), columns_};
    const std::size_t after = inside_.first + inside_.count;
    if (inside_.first != 0) visit(outside, Stretch{0, inside_.first});
    if (inside_.count != 0) visit(Grid<Visited>{block + offset_, columns_}, inside_);
    if (after != rows_) visit(outside.from(inside_.first, 0), Stretch{after, rows_ - after});
  }

 private:
  std::size_t rows_;
  std::size_t columns_;
  Stretch inside_;
  std::size_t offset_ = 0;  ///< of the rows inside, in the block
  Buffer<Element> outside_;
  Route route_;
};

}  // namespace xorcube::signal
