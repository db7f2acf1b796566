// Which rank holds which entries of a packed array.
//
// On a torus, i1 picks the row of ranks and the other lags pick the column. An entry's work falls
// as i1 grows, so no single cut gives equal work and equal memory. The planes therefore form bands,
// and every band is cut into equal pieces, which go to the rows forward in one band and backward in
// the next. The ranks of a row take equal slices of each plane, whose entries all cost the same.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <xorcube/embedding.hpp>

#include "signal/moments/problem.hpp"

namespace xorcube::signal::higher_order {

/// The torus on which the lags are partitioned.
Embedding torus_for(const Problem& problem, int ranks);

class Deal {
 public:
  /// Of the entries of `order`, from 2 to that of the problem. Order 2 has no second lag, and so
  /// lies in blocks in rank order, as every order does when the samples are partitioned.
  Deal(const Problem& problem, int order, int ranks, Partition partition);

  /// Ascending, and none empty.
  std::vector<Run> runs(int rank) const;
  /// The entries of each rank.
  std::vector<std::size_t> counts() const;
  int owner(std::uint64_t index) const;
  std::uint64_t entries() const { return band_start(bands_); }

 private:
  std::uint64_t band_start(std::uint64_t band) const;
  /// Pieces are numbered in the order of their entries.
  std::uint64_t piece_start(std::uint64_t band, std::uint64_t piece) const;
  Interval piece_of(std::uint64_t band, std::uint64_t piece) const;
  /// Turns a row into the number of its piece, and back.
  std::uint64_t alternate(std::uint64_t band, std::uint64_t row) const;
  std::uint64_t slice_start(Interval piece, std::uint64_t plane, std::uint64_t column) const;

  int order_;
  std::uint64_t planes_;
  std::optional<Embedding> torus_;
  std::uint64_t rows_;
  std::uint64_t columns_ = 1;
  std::uint64_t bands_ = 1;
};

}  // namespace xorcube::signal::higher_order
