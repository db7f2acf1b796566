#pragma once

#include <algorithm>
#include <cstddef>

#include "model/fft_cost.hpp"
#include "signal/fft/route.hpp"

namespace xorcube::signal {

/// Turns a matrix whose rows are shared out among the ranks into whole columns on each, and back.
/// It goes a tile of a few columns at a time, which stays in the cache while it is worked on.
template <class Element>
class Tiles {
 public:
  /// Each has a block for every rank: its rows of this rank's tile, or this rank's rows of its
  /// tile.
  struct Trays {
    explicit Trays(std::size_t size) : tile{size}, parts{size} {
      // The padding travels too.
      std::fill_n(tile.data(), size, Element{});
      std::fill_n(parts.data(), size, Element{});
    }
    Buffer<Element> tile, parts;
  };

  Tiles(Ranks ranks, Extents matrix, std::size_t width)
      : Tiles{ranks, matrix, width, pitch_for(matrix.rows, width)} {}

  /// The same tiles, of the first `rows` alone, which are shared out among all ranks.
  Tiles top(std::size_t rows) const { return {ranks_, {rows, columns_}, width_, pitch_}; }

  std::size_t rows() const { return rows_; }
  std::size_t own_rows() const { return ranks_.share(ranks_.me, rows_).count; }
  std::size_t count() const { return ceil_div(ranks_.share(0, columns_).count, width_); }
  std::size_t width() const { return width_; }
  std::size_t pitch() const { return pitch_; }
  std::size_t tray_size() const { return ranks_.size * block_rows_ * pitch_; }
  /// Those of this rank's tile.
  Stretch columns(std::size_t tile) const { return columns(ranks_.me, tile); }

  /// Fills the tile's tray. `pack(grid, columns)` supplies this rank's rows of some columns.
  template <class Pack>
  void gather(const Trays& trays, std::size_t tile, Pack pack) const {
    for_each_part(trays, tile, pack);
    all_to_all_(trays.parts.data(), trays.tile.data());
  }

  /// Hands out what is in that tray. `unpack(grid, columns)` gets this rank's rows of some columns.
  template <class Unpack>
  void scatter(const Trays& trays, std::size_t tile, Unpack unpack) const {
    all_to_all_(trays.tile.data(), trays.parts.data());
    for_each_part(trays, tile, unpack);
  }

  void rehearse(const Trays& trays) const { all_to_all_(trays.parts.data(), trays.tile.data()); }

 private:
  Tiles(Ranks ranks, Extents matrix, std::size_t width, std::size_t pitch)
      : ranks_{ranks},
        rows_{matrix.rows},
        columns_{matrix.columns},
        width_{width},
        pitch_{pitch},
        block_rows_{ranks.share(0, matrix.rows).count},
        all_to_all_{ranks, block_rows_ * pitch_ * sizeof(Element)} {}

  /// FFTW reads short columns where they lie, so they must not crowd into a few sets of the cache.
  static std::size_t pitch_for(std::size_t rows, std::size_t width) {
    const bool crowds = rows <= fft_tuning::longest_strided && width > 4 * per_line<Element>;
    return crowds ? skewed_pitch<Element>(width) : width;
  }

  Stretch columns(int rank, std::size_t tile) const {
    return ranks_.share(rank, columns_).part(tile, width_);
  }

  template <class Visit>
  void for_each_part(const Trays& trays, std::size_t tile, Visit visit) const {
    if (own_rows() == 0) return;
    for (int rank = 0; rank < ranks_.size; ++rank) {
      const Grid<Element> tray{(all_to_all_.moves(rank) ? trays.parts : trays.tile).data(), pitch_};
      const Stretch part = columns(rank, tile);
      if (part.count != 0) visit(tray.from(rank * block_rows_, 0), part);
    }
  }

  Ranks ranks_;
  std::size_t rows_;
  std::size_t columns_;
  std::size_t width_;
  std::size_t pitch_;
  std::size_t block_rows_;
  AllToAll all_to_all_;
};

}  // namespace xorcube::signal
