// From blocks that are each grouped by bucket to one array that is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <xorcube/cube.hpp>

#include "array/fault.hpp"
#include "array/layout.hpp"

namespace xorcube::array {

/// A rank's part of a bucket goes after the lower buckets and after the lower ranks' parts. Two
/// ranks with few such pieces between them send each to its place; otherwise the pieces travel as
/// one message, and the receiver deals them out.
class BucketExchange {
 public:
  /// Collective. This rank has `counts` elements in the buckets, and gets `out_count` in all.
  BucketExchange(Cube& cube, Counts counts, std::size_t out_count);

  /// The buckets' sizes over all ranks.
  const std::vector<std::uint64_t>& totals() const { return totals_; }
  /// How many elements `run` needs room for.
  std::size_t staged_count() const { return staged_count_; }

  /// Collective, and may be repeated with other elements.
  void run(InputBlock grouped, std::byte* staging, OutputBlock out) const;

 private:
  /// Consecutive elements, and their offsets on the rank that sends them and the one that receives.
  struct Piece {
    std::size_t from;
    std::size_t to;
    std::size_t count;
  };

  /// Lists of pieces, packed in the order of their peers.
  struct Pieces {
    std::vector<Piece> all;
    std::vector<std::size_t> counts;
  };

  Pieces cut_into_pieces(Counts counts, const Layout& layout);
  void plan_sends(int peer, std::span<const Piece> pieces);
  void plan_receives(int peer, std::span<const Piece> pieces);

  Cube& cube_;
  std::vector<std::uint64_t> totals_;
  Routes direct_;  // these two in elements
  Routes staged_;
  std::vector<Piece> resident_;
  std::vector<Piece> dealt_;  // from the staging area
  std::size_t staged_count_ = 0;
};

}  // namespace xorcube::array
